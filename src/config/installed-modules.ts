import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fail } from "../syntax/diagnostic.js";
import { sourceMatches } from "./module-source.js";
import type { CallSite } from "./tree-builder.js";
import { allowsModule } from "./version.js";

/** One module call in `.terraform/modules/modules.json`, with Terraform's names for its members. */
export interface ModuleRecord {
  /** The names of the calls that lead to it, joined with dots. */
  readonly Key: string;
  readonly Source: string;
  readonly Version?: string;
  /** From the root module. */
  readonly Dir: string;
}

/** What init has recorded, by key. */
export function installedModules(dataDirectory: string): Map<string, ModuleRecord> {
  const path = resolve(dataDirectory, "modules", "modules.json");
  if (!existsSync(path)) return new Map();
  try {
    const records: ModuleRecord[] = JSON.parse(readFileSync(path, "utf8")).Modules ?? [];
    const complete = records.filter(({ Source, Dir }) => typeof Source === "string" && typeof Dir === "string");
    return new Map(complete.map((record) => [record.Key, record]));
  } catch {
    return fail("Cannot read the list of installed modules", `${path} is damaged. Delete it and run "cairn init".`);
  }
}

/** Finds modules where init has put them, as recorded in the manifest in `dataDirectory`. */
export function installedModuleFinder(directory: string, dataDirectory: string): (site: CallSite) => string {
  let manifest: Map<string, ModuleRecord> | undefined;
  return ({ key, call, localDirectory }) => {
    if (localDirectory !== undefined) return localDirectory;
    manifest ??= installedModules(resolve(directory, dataDirectory));
    const installed = manifest.get(key);
    const advice = 'Run "cairn init" to install it.';
    if (!installed || !existsSync(resolve(directory, installed.Dir))) {
      fail("Module not installed", `The module "${call.name}" is not installed. ${advice}`, call.range);
    }
    if (!sourceMatches(installed.Source, call.source, call.sourceRange)) {
      fail("Module source has changed", `What is installed came from another source. ${advice}`, call.sourceRange);
    }
    if (call.version && !allowsModule(call.version, installed.Version ?? "")) {
      const detail = `The installed version does not meet "${call.version}". Run "cairn init" to install one that does.`;
      fail("Module version has changed", detail, call.sourceRange);
    }
    return installed.Dir;
  };
}
