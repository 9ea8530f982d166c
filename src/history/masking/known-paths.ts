import { formatPath, type Path } from "../../values/path.js";

interface SecretPath {
  readonly path: Path;
  /** The last `seq` at which it is known to have been secret. */
  readonly until: number;
}

/** The places that have been secret, by the address of an object or an output. An address also has those of where it went. */
export class KnownSecretPaths {
  readonly #own = new Map<string, Map<string, SecretPath>>();
  readonly #successors = new Map<string, Set<readonly string[]>>();
  /** Many addresses share one list of successors, as those of a moved module do. */
  #inherited = new WeakMap<readonly string[], readonly SecretPath[]>();
  /** It grows whenever a place is added. */
  size = 0;

  add(address: string, paths: readonly Path[], until: number): void {
    const places = this.#own.get(address) ?? new Map<string, SecretPath>();
    for (const path of paths) {
      const known = places.get(formatPath(path));
      if (known && known.until >= until) continue;
      if (!known) this.size++;
      this.#own.set(address, places.set(formatPath(path), { path, until }));
      this.#inherited = new WeakMap();
    }
  }

  /** The object at an address may have gone on at any of these. */
  addSuccessors(address: string, successors: readonly string[]): void {
    this.#successors.set(address, (this.#successors.get(address) ?? new Set()).add(successors));
    this.#inherited = new WeakMap();
  }

  addresses(): Set<string> {
    return new Set([...this.#own.keys(), ...this.#successors.keys()]);
  }

  /** What is secret at a moment, or has become so since. */
  at(address: string, moment: number): Path[] {
    const inherited = [...(this.#successors.get(address) ?? [])].flatMap((it) => this.#placesAfter(it));
    const places = [...(this.#own.get(address)?.values() ?? []), ...inherited];
    return places.filter(({ until }) => until >= moment).map(({ path }) => path);
  }

  #placesAfter(successors: readonly string[]): readonly SecretPath[] {
    const known = this.#inherited.get(successors);
    if (known) return known;
    const lists = new Set([successors]);
    const places = new Map<string, SecretPath>();
    for (const list of lists) {
      for (const address of list) {
        for (const next of this.#successors.get(address) ?? []) lists.add(next);
        for (const [name, place] of this.#own.get(address) ?? []) {
          if (place.until > (places.get(name)?.until ?? -1)) places.set(name, place);
        }
      }
    }
    this.#inherited.set(successors, [...places.values()]);
    return [...places.values()];
  }
}
