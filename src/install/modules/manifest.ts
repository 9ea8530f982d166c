import { join } from "node:path";
import type { ModuleRecord } from "../../config/installed-modules.js";
import { replaceFile } from "../../system/files.js";
import { isFile, readText } from "../files.js";

export const modulesRoot = (dataDirectory: string): string => join(dataDirectory, "modules");

const manifestPath = (dataDirectory: string): string => join(modulesRoot(dataDirectory), "modules.json");

export function readManifest(dataDirectory: string): Map<string, ModuleRecord> {
  if (!isFile(manifestPath(dataDirectory))) return new Map();
  const text = readText(manifestPath(dataDirectory));
  try {
    const records: ModuleRecord[] = JSON.parse(text).Modules;
    const whole = records.filter(({ Key, Source, Dir, Version = "" }) =>
      [Key, Source, Dir, Version].every((member) => typeof member === "string"),
    );
    return new Map(whole.map((record) => [record.Key, record]));
  } catch {
    // Installing everything again is what repairs a damaged manifest.
    return new Map();
  }
}

export function writeManifest(dataDirectory: string, records: ReadonlyMap<string, ModuleRecord>): void {
  const calls = [...records.values()].filter(({ Key }) => Key !== "");
  if (calls.length === 0 && !isFile(manifestPath(dataDirectory))) return;
  replaceFile(manifestPath(dataDirectory), JSON.stringify({ Modules: [{ Key: "", Source: "", Dir: "." }, ...calls] }));
}
