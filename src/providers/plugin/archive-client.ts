import { resolve } from "node:path";
import { escape as escapeGlob, glob } from "glob";
import { isOwnFolder } from "../../system/own-files.js";
import { objectValue, setValue, stringValue } from "../../values/construct.js";
import { isMapping, isSequence, type Value } from "../../values/value.js";
import type { ApplyReply, ApplyRequest, DataReply, Provider } from "../provider.js";
import { attributeOf } from "../shape.js";
import { PluginClient } from "./client.js";

const withExcludes = (archive: Value, excludes: Value): Value =>
  isMapping(archive) ? objectValue(new Map(archive.entries).set("excludes", excludes)) : archive;

/** cairn's own folders below this one, by their relative paths. Links count, since the provider follows them. */
async function ownFoldersBelow(cwd: string): Promise<string[]> {
  const named = await glob("**/{cairn,*.cairn}", { cwd, dot: true, follow: true, posix: true });
  return named.filter((path) => isOwnFolder(resolve(cwd, path)));
}

/**
 * The client of hashicorp/archive, which would pack the journal and its secrets with a `source_dir` that holds them.
 * A configuration that was written for Terraform cannot know to exclude those, so each call that packs is told to.
 * Its reply gets the configured `excludes` back, and so plans and states are those that Terraform would have.
 */
export class ArchiveClient extends PluginClient {
  constructor(
    private readonly directory: string,
    ...rest: ConstructorParameters<typeof PluginClient>
  ) {
    super(...rest);
  }

  override readData(request: Parameters<Provider["readData"]>[0]): Promise<DataReply> {
    return this.packing(request.configuration, (configuration) => super.readData({ ...request, configuration }));
  }

  override read(request: Parameters<Provider["read"]>[0]): ReturnType<Provider["read"]> {
    const { current } = request;
    return this.packing(current.value, (value) => super.read({ ...request, current: { ...current, value } }));
  }

  override apply(request: ApplyRequest): Promise<ApplyReply> {
    const { planned } = request;
    return this.packing(planned.value, (value) => super.apply({ ...request, planned: { ...planned, value } }));
  }

  private async packing<Packed extends { readonly value: Value }>(
    archive: Value,
    call: (archive: Value) => Promise<Packed>,
  ): Promise<Packed> {
    const [source, excludes] = [attributeOf(archive, "source_dir"), attributeOf(archive, "excludes")];
    const own = source.kind === "string" ? await ownFoldersBelow(resolve(this.directory, source.value)) : [];
    // A version that has no `excludes` gives no type for it.
    if (own.length === 0 || excludes.type.kind === "dynamic") return call(archive);
    const configured = isSequence(excludes) ? excludes.items : [];
    const all = setValue([...configured, ...own.map((path) => stringValue(escapeGlob(path, { magicalBraces: true })))]);
    const answer = await call(withExcludes(archive, all));
    return { ...answer, value: withExcludes(answer.value, excludes) };
  }
}
