import { formatPath, type Path } from "../../values/path.js";

interface SecretPath {
  readonly path: Path;
  /** The last `seq` at which it is known to have been secret. */
  readonly until: number;
}

/** The paths that have been secret, by the address of an object or an output. A moved object also has those of its new address. */
export class KnownSecretPaths {
  readonly #own = new Map<string, Map<string, SecretPath>>();
  readonly #successors = new Map<string, Set<readonly string[]>>();
  /** Many addresses share one list of successors, as those of a moved module do. */
  #inherited = new WeakMap<readonly string[], readonly SecretPath[]>();
  /** The number of paths. */
  size = 0;

  add(address: string, paths: readonly Path[], until: number): void {
    const secrets = this.#own.get(address) ?? new Map<string, SecretPath>();
    for (const path of paths) {
      const known = secrets.get(formatPath(path));
      if (known && known.until >= until) continue;
      if (!known) this.size++;
      this.#own.set(address, secrets.set(formatPath(path), { path, until }));
      this.#inherited = new WeakMap();
    }
  }

  /** Notes that the object at an address may have been moved to any of these. */
  addSuccessors(address: string, successors: readonly string[]): void {
    this.#successors.set(address, (this.#successors.get(address) ?? new Set()).add(successors));
    this.#inherited = new WeakMap();
  }

  addresses(): Set<string> {
    return new Set([...this.#own.keys(), ...this.#successors.keys()]);
  }

  /** The paths that are secret at a moment, or have become so since. */
  at(address: string, moment: number): Path[] {
    const inherited = [...(this.#successors.get(address) ?? [])].flatMap((it) => this.#pathsOfSuccessors(it));
    const secrets = [...(this.#own.get(address)?.values() ?? []), ...inherited];
    return secrets.filter(({ until }) => until >= moment).map(({ path }) => path);
  }

  #pathsOfSuccessors(successors: readonly string[]): readonly SecretPath[] {
    const known = this.#inherited.get(successors);
    if (known) return known;
    const lists = new Set([successors]);
    const secrets = new Map<string, SecretPath>();
    for (const list of lists) {
      for (const address of list) {
        for (const next of this.#successors.get(address) ?? []) lists.add(next);
        for (const [name, secret] of this.#own.get(address) ?? []) {
          if (secret.until > (secrets.get(name)?.until ?? -1)) secrets.set(name, secret);
        }
      }
    }
    this.#inherited.set(successors, [...secrets.values()]);
    return [...secrets.values()];
  }
}
