import { createHash } from "node:crypto";
import type { Configuration } from "../../config/module.js";
import { allModules } from "../../config/tree.js";
import type { FileFindings } from "../../plan/plan.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import { unmarkDeep } from "../../values/construct.js";
import { pack, unpack } from "../../values/packed.js";
import { deepMarks, EPHEMERAL, isSequence, isWhollyKnown, type Value } from "../../values/value.js";

const sha256 = (parts: readonly unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64");

/** The run itself writes the state file, at moments of its own choosing, and a pattern such as `**` takes that in. */
const STATE_FILE = /\.tfstate(\.backup)?$/;

function textOf(found: Value): string[] {
  const members = isSequence(found)
    ? found.items.filter((it) => !(it.kind === "string" && STATE_FILE.test(it.value)))
    : [found];
  return members.map((member) => pack(unmarkDeep(member)));
}

/** A provider's settings may come from a file that is meant to change, such as a short-lived token. */
const providerSettings = ({ root }: Configuration): Range[] =>
  [...new Set(allModules(root).map(({ module }) => module))]
    .flatMap(({ providers }) => [...providers.values()])
    .flatMap(({ body }) => {
      const { attributes, blocks } = body.everything();
      return [...attributes.values(), ...blocks].map(({ range }) => range);
    });

export interface FileReadSettings {
  readonly configuration: Configuration;
  /** The plan's time salts the digests, so that none can be looked up or compared with another plan's. */
  readonly planTime: number;
  /** For an apply: what its plan found. Calls that the plan never made are not checked. */
  readonly planned?: FileFindings;
}

/** What the file functions have found on the disk in one plan. */
export class FileReads {
  readonly #digests: Map<string, string>;
  readonly #outputs: Map<string, string>;
  readonly #excused: readonly Range[];
  #count = 0;

  constructor(private readonly settings: FileReadSettings) {
    this.#digests = new Map(Object.entries(settings.planned?.fileReads ?? {}));
    this.#outputs = new Map(Object.entries(settings.planned?.fileOutputs ?? {}));
    this.#excused = providerSettings(settings.configuration);
  }

  get findings(): FileFindings {
    return { fileReads: Object.fromEntries(this.#digests), fileOutputs: Object.fromEntries(this.#outputs) };
  }

  /** Notes what a call has found, or that it has failed, and answers whether that may stand. */
  accepts(call: readonly string[], found: Value | undefined, { file, start, end }: Range): boolean {
    this.#count++;
    const isExcused = this.#excused.some((it) => it.file.name === file.name && it.start <= start && end <= it.end);
    if (isExcused || call.some((word) => STATE_FILE.test(word))) return true;
    const { planTime, planned } = this.settings;
    const key = sha256([planTime, call]);
    const [known, digest] = [this.#digests.get(key), sha256([key, found && textOf(found)])];
    if (known === undefined && found !== undefined && !planned) this.#digests.set(key, digest);
    return known === undefined || known === digest;
  }

  /** As in Terraform, an output that the plan knew keeps that value, whatever has become of the files that it reads. */
  outputValue(address: string, evaluate: () => Value): Value {
    const [countBefore, kept] = [this.#count, this.#outputs.get(address)];
    try {
      const value = evaluate();
      const isToBeKept = !this.settings.planned && this.#count > countBefore && isWhollyKnown(value);
      if (isToBeKept && !(deepMarks(value) & EPHEMERAL)) this.#outputs.set(address, pack(value));
      return value;
    } catch (caught) {
      if (kept === undefined || !(caught instanceof DiagnosticError)) throw caught;
      return unpack(kept);
    }
  }
}
