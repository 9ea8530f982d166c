import { readFile } from "node:fs/promises";
import { basename, relative, resolve, sep } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { shownText } from "../../config/secret-spans.js";
import { fail } from "../../syntax/diagnostic.js";
import type { SessionSetting } from "../session.js";

const sameLines = (first: string, second: string): boolean => {
  const [one, other] = [first, second].map((text) => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"));
  return one === other;
};

/** A run's files as an editor knows them: by path while the disk still has their text, and otherwise by number. */
export class RunSources {
  readonly #files: readonly (readonly [name: string, text: string])[];
  readonly #directory: string;

  constructor(private readonly setting: SessionSetting) {
    const { inspector, directory } = setting;
    this.#files = Object.entries(inspector.configuration.snapshot.files);
    this.#directory = directory;
  }

  async describe(name: string): Promise<DebugProtocol.Source> {
    if (!(await this.#hasChanged(name))) return { name: basename(name), path: resolve(this.#directory, name) };
    const sourceReference = this.#files.findIndex(([file]) => file === name) + 1;
    return { name, sourceReference, origin: "as the run read it" };
  }

  /** The run's name for a source. */
  nameOf({ sourceReference, path = "" }: DebugProtocol.Source): string {
    if (sourceReference) return this.#numbered(sourceReference)[0];
    return relative(this.#directory, resolve(this.#directory, path)).replaceAll(sep, "/");
  }

  /** Refuses a file that was edited since the run read it, because its line numbers no longer fit. */
  async refuseIfChanged(source: DebugProtocol.Source): Promise<void> {
    const name = this.nameOf(source);
    if (!source.sourceReference && (await this.#hasChanged(name))) {
      fail(`${name} has changed since the run read it`, "Break in the copy that the call stack opens, or by address.");
    }
  }

  textOf(sourceReference: number): string {
    const [name, text] = this.#numbered(sourceReference);
    return shownText({ file: this.setting.recording.hideIn({ name, text }, this.setting), start: 0, end: text.length });
  }

  #numbered(sourceReference: number): readonly [string, string] {
    return this.#files[sourceReference - 1] ?? fail(`There is no source ${sourceReference}`);
  }

  async #hasChanged(name: string): Promise<boolean> {
    const [, text] = this.#files.find(([file]) => file === name) ?? [];
    const current = await readFile(resolve(this.#directory, name), "utf8").catch(() => "");
    return text !== undefined && !sameLines(text, current);
  }
}
