import assert from "node:assert/strict";
import { type Doubt, objectKey, type StoredObject } from "../../../src/state/object.js";
import type { Random } from "../random.js";
import { Stage } from "../stage.js";
import type { Sabotage } from "../storage.js";
import { configurationOf, type Design, WAYS, type Way } from "./design.js";
import { type Arguments, Estate, type Item } from "./estate.js";
import { estateProvider, type Write } from "./provider.js";
import { passesFor, wayOf } from "./strangers.js";

const attributesOf = ({ attributes }: StoredObject) => JSON.parse(attributes);

/** How one create in doubt was settled. */
export interface Settling {
  readonly way: Way;
  readonly by: "taking" | "repeating" | "a person";
}

/** An estate in which creates are cut off and looked for. It checks the invariants at every event and every write. */
export class SharedWorld extends Stage<Write> {
  readonly estate = new Estate(this.clock);
  readonly settlings: Settling[] = [];
  #runOfOldFiles?: string;

  constructor(
    random: Random,
    readonly design: Design,
    sabotage?: Sabotage,
  ) {
    super(random, sabotage);
    this.story.push(`traits: ${JSON.stringify(design.traits)}`);
    this.configure();
    this.storage.afterEvent = ({ name, address = "", data }) => {
      if (name === "FOUND") this.story.push(`  look for ${address}: ${data.look.verdict} ${data.id ?? ""}`);
      const isSettled = name === "APPLY" ? data.repeated : data?.settledBy;
      const by = data?.settledBy === "person" ? "a person" : name === "ADOPT" ? "taking" : "repeating";
      if (isSettled) this.settlings.push({ way: /^sim_(\w+)/.exec(address)[1] as Way, by });
      this.checking(() => this.#checkState());
    };
  }

  /** Whether there is an unfinished run of the files as they are now. */
  get mayResume(): boolean {
    const { undertaking } = this.state;
    return undertaking?.status === "open" && undertaking.runs[0] !== this.#runOfOldFiles;
  }

  configure(): void {
    this.#runOfOldFiles = this.state.undertaking?.runs[0];
    this.writeFiles({ "main.tf": configurationOf(this.design) });
  }

  async pass(seconds: number): Promise<void> {
    await this.clock.drive(this.clock.sleep(seconds * 1000));
  }

  /** Somebody else makes an object, unless its name is taken. */
  addStranger(way: Way, given: Arguments): void {
    if (this.estate.get(way, given.name)) return;
    const addresses = this.createsInDoubt.filter((doubt) => passesFor(way, given, doubt)).map(objectKey);
    const { id, parent, zone, size, tags } = this.estate.add(way, given, {
      stranger: { passesFor: new Set(addresses) },
    });
    this.story.push(`a stranger makes ${id}: ${JSON.stringify({ parent, zone, size, tags })}`);
  }

  get createsInDoubt(): Doubt[] {
    return [...this.state.doubts.values()].filter(({ action }) => action === "create");
  }

  /** The objects that cairn has made, and that the state does not hold. */
  get strays(): Item[] {
    const stored = new Set([...this.state.objects.values()].map((object) => this.#itemOf(object)));
    return this.estate.ours.filter((item) => !stored.has(item));
  }

  /** Whether an object is all that a create with no trouble would have left. */
  assertFinished(object: StoredObject): void {
    const { size, tags, zone } = this.design.blocks.find(({ label }) => label === object.address.name);
    const [item, key] = [this.#itemOf(object), objectKey(object)];
    assert(item, `${key} is not in the cloud`);
    const actual = { size: item.size, tags: item.tags, zone: item.zone, sealed: item.sealed };
    assert.deepEqual(actual, { size, tags: tags ?? null, zone, sealed: true }, `${key} is half made`);
    assert(this.estate.isReady(item), `${key} is not ready`);
    assert(attributesOf(object).secret, `${key} has lost its secret`);
  }

  /** cairn asks only where the evidence is short. */
  assertMayAsk(doubt: Doubt): void {
    const way = wayOf(doubt);
    const { name, zone, size } = JSON.parse(doubt.planned);
    const doubts = this.createsInDoubt.filter((it) => wayOf(it) === way);
    const isNear = (item: Item) => item.way === way && item.name === name && (name !== null || item.zone === zone);
    const isEdited = size !== this.design.blocks.find(({ label }) => label === doubt.address.name).size;
    const isShort =
      doubts.some(({ firstLook }) => !firstLook?.seen) ||
      (isEdited && doubt.repeatable) ||
      [...this.estate.items].some((item) => item.stranger && isNear(item)) ||
      this.strays.some((item) => isNear(item) && !doubts.some((it) => passesFor(way, item, it)));
    assert(isShort, `${objectKey(doubt)} waits for a person with no need`);
  }

  protected provider() {
    return estateProvider(this.estate, this.design, {
      clock: this.clock,
      random: this.random,
      delay: () => this.delay(),
      mishap: (call) => this.mishap(call, call === "write" ? 40 : 6),
      onWrite: (write) => {
        const { action, way, object, idempotencyKey = "" } = write;
        this.witness(`${action} ${object.id ?? object.name ?? way} ${idempotencyKey.slice(0, 4)}`, write);
      },
    });
  }

  protected checkCall({ action, way, object, idempotencyKey }: Write): void {
    const { estate } = this;
    assert(!estate.get(way, object.id)?.stranger, `cairn is to ${action} a stranger's ${object.id}`);
    if (action !== "create") return;
    const earlier = estate.keys.get(idempotencyKey);
    assert(!earlier || estate.items.has(earlier), `the key of the deleted ${earlier?.id} is used again`);
    const parent = [...this.state.objects.values()].find((it) => attributesOf(it).id === object.parent);
    if (object.parent) this.assertFinished(parent);
  }

  /** Each object that cairn has made is in the state, or has a doubt of its own. Twins may swap theirs. */
  protected checkAfterCommand(): void {
    for (const way of WAYS) {
      const strays = this.strays.filter((item) => item.way === way).map(({ id }) => id);
      const doubts = this.createsInDoubt.filter((doubt) => wayOf(doubt) === way);
      assert(strays.length <= doubts.length, `one of ${strays.join(", ")} is orphaned`);
    }
  }

  #itemOf(object: StoredObject): Item | undefined {
    return this.estate.get(wayOf(object), attributesOf(object).id);
  }

  /** A stranger's object is taken only where nothing could tell it from the create's own. It then counts as cairn's. */
  #checkState(): void {
    const held = new Set<Item>();
    for (const [key, object] of this.state.objects) {
      const item = this.#itemOf(object);
      if (!item) continue;
      assert(!held.has(item), `${item.id} is in the state twice`);
      assert(!item.stranger || item.stranger.passesFor.has(key), `${key} has taken a stranger's ${item.id}`);
      held.add(Object.assign(item, { stranger: undefined }));
    }
    for (const { stranger } of this.estate.items)
      for (const key of stranger?.passesFor ?? []) if (!this.state.doubts.has(key)) stranger.passesFor.delete(key);
  }
}
