import { createHash } from "node:crypto";
import type { Configuration } from "../config/module.js";
import { allModules } from "../config/tree.js";
import type { Range } from "../syntax/source.js";
import { unmarkDeep } from "../values/marks.js";
import { pack } from "../values/packed.js";
import { isSequence, type Value } from "../values/value.js";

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
  /** It salts the digests, so that none can be looked up or compared with another plan's. */
  readonly planTime: number;
  /** For an apply: what its plan found. Calls that the plan never made are not checked. */
  readonly planned?: Readonly<Record<string, string>>;
  /** Further places whose reads may change. */
  readonly excused?: readonly Range[];
}

/** What the file functions have found on the disk in one plan, as digests: neither a path nor a content is kept. */
export class FileReads {
  readonly #digests: Map<string, string>;
  readonly #excused: readonly Range[];
  readonly #changedIn = new Set<Range>();

  constructor(private readonly settings: FileReadSettings) {
    this.#digests = new Map(Object.entries(settings.planned ?? {}));
    this.#excused = [...providerSettings(settings.configuration), ...(settings.excused ?? [])];
  }

  get digests(): Record<string, string> {
    return Object.fromEntries(this.#digests);
  }

  /** The place around a call in which a read may change, if there is one. */
  excuseFor({ file, start, end }: Range): Range | undefined {
    return this.#excused.find((place) => place.file.name === file.name && place.start <= start && end <= place.end);
  }

  hasChangedIn(excused: Range): boolean {
    return this.#changedIn.has(excused);
  }

  /** Notes what a call has found, or that it has failed, and answers whether that may stand. */
  accepts(call: readonly string[], found: Value | undefined, excuse: Range | undefined): boolean {
    if (call.some((word) => STATE_FILE.test(word))) return true;
    const { planTime, planned } = this.settings;
    const key = sha256([planTime, call]);
    const [known, digest] = [this.#digests.get(key), sha256([key, found && textOf(found)])];
    if (known === undefined && found !== undefined && !planned && !excuse) this.#digests.set(key, digest);
    if (known === undefined || known === digest) return true;
    if (excuse) this.#changedIn.add(excuse);
    return excuse !== undefined;
  }
}
