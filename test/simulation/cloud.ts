export interface Thing {
  readonly id: string;
  /** That of the instance which made it. Nothing stops a duplicate. */
  readonly name: string;
  readonly generation: number;
  readonly setting: number;
  readonly keys: readonly string[];
  readonly needs: readonly string[] | null;
  readonly uses: readonly string[] | null;
  readonly container: string | null;
}

export const referencesIn = ({ needs, uses, container }: Thing) =>
  [...(needs ?? []), ...(uses ?? []), container].filter(Boolean);

/** Things that refer to each other. A call in the wrong order is refused, and noted. */
export class Cloud {
  readonly things = new Map<string, Thing>();
  readonly refusals: string[] = [];
  /** Such as "create b1/0", for each write that took effect. */
  readonly writes: string[] = [];
  #creates = 0;

  readonly #madeByKey = new Map<string, Thing>();

  /** A key that has been used before gives what it made then. */
  createOnce(wanted: Thing, key: string): Thing {
    const thing = this.#madeByKey.get(key) ?? this.create(wanted);
    this.#madeByKey.set(key, thing);
    this.require([thing.id], `create ${wanted.name} again`);
    return thing;
  }

  create(wanted: Thing): Thing {
    this.require(referencesIn(wanted), `create ${wanted.name}`);
    const keys = [["a"], ["a", "b"], ["b", "c"]][wanted.generation % 3];
    return this.#put("create", { ...wanted, keys, id: `${wanted.name}#${this.#creates++}` });
  }

  update(wanted: Thing): Thing {
    this.require([wanted.id, ...referencesIn(wanted)], `update ${wanted.id}`);
    return this.#put("update", wanted);
  }

  /** What it contains goes with it, unless something outside refers to any of that. */
  delete({ id, name }: Thing): void {
    this.require([id], `delete ${id}`);
    const doomed = this.contentsOf(id);
    for (const other of this.things.values()) {
      const used = doomed.has(other.id) ? undefined : referencesIn(other).find((it) => doomed.has(it));
      if (used) this.#refuse(`delete ${id}: ${other.id} uses ${used}`);
    }
    for (const each of doomed) this.things.delete(each);
    this.writes.push(`delete ${name}`);
  }

  /** The ids of a thing and of all inside it. */
  contentsOf(id: string): Set<string> {
    const ids = new Set([id]);
    for (const outer of ids) for (const thing of this.things.values()) if (thing.container === outer) ids.add(thing.id);
    return ids;
  }

  /** Oldest first. */
  named(name: string): Thing[] {
    return [...this.things.values()].filter((thing) => thing.name === name);
  }

  require(ids: readonly string[], call: string): void {
    for (const id of ids) if (!this.things.has(id)) this.#refuse(`${call}: there is no ${id}`);
  }

  #put(action: string, thing: Thing): Thing {
    this.things.set(thing.id, thing);
    this.writes.push(`${action} ${thing.name}`);
    return thing;
  }

  #refuse(reason: string): never {
    this.refusals.push(reason);
    throw new Error(reason);
  }
}
