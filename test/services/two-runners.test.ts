import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { describe, expect, test } from "vitest";
import { type Random, seeded } from "../simulation/random.js";
import type { Folder } from "../support/cli.js";
import type { Result } from "../support/in-process.js";
import { listen } from "../support/proxies.js";
import { type BackedUpStore, pgStore, s3Store } from "./backend-stores.js";
import { cloneOf } from "./team.js";

// Two runners share one state through kills, stalls, cut connections and restored backups.
// SEEDS=0-19 scripts/test-services.sh test/services/two-runners.test.ts plays more seeds, or the one that failed.

const [FIRST_SEED, LAST_SEED = FIRST_SEED] = (process.env.SEEDS ?? "0-1").split("-").map(Number);
const SEEDS = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, index) => FIRST_SEED + index);
const APPLY = "apply -auto-approve -lock-timeout=60s";
const MISHAPS = ["kill", "kill and wipe", "stall", "cut", "restore", "restore in a run", "none"] as const;

interface AddressedStore extends BackedUpStore {
  /** The variable that says where the server is. */
  readonly addressVariable: string;
}

async function onS3(): Promise<AddressedStore> {
  return { ...(await s3Store("use_lockfile", "max_retries = 1")), addressVariable: "AWS_ENDPOINT_URL" };
}

async function onPg(): Promise<AddressedStore> {
  return { ...(await pgStore()), addressVariable: "PG_CONN_STR" };
}

/** One runner's way to the server. Cutting it resets its connections, and refuses new ones. */
async function cableTo(target: string) {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((client) => {
    if (isCut) return void client.resetAndDestroy();
    const upstream = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => to.end());
      from.pipe(to);
    }
  });
  url.port = String(await listen(server));
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  const mend = () => {
    isCut = false;
  };
  return { url: url.href, cut, mend };
}

const MAIN = `
variable "zones" { type = map(string) }
resource "sim_thing" "it" {
  for_each = var.zones
  name     = each.key
  zone     = each.value
}`;

class Team {
  /** What the repository asks for: each object's zone, by its name. */
  readonly zones: Record<string, string> = { first: "a" };
  readonly story: string[] = [];
  #names = 0;

  constructor(
    private readonly random: Random,
    private readonly store: AddressedStore,
    private readonly runners: { folder: Folder; cable: Awaited<ReturnType<typeof cableTo>> }[],
  ) {}

  get cloud() {
    return this.runners[0].folder.cloud;
  }

  /** Adds objects, and may replace or remove one. Gives the names that are to be created. */
  edit(onlyAdds = false): string[] {
    const old = onlyAdds ? [] : Object.keys(this.zones).slice(1);
    const [replaced, removed] = [this.random.pick(old), this.random.pick(old)];
    const created = Array.from({ length: 1 + this.random.below(3) }, () => `n${this.#names++}`);
    if (removed && removed !== replaced && this.random.chance(40)) delete this.zones[removed];
    if (replaced && this.random.chance(50)) created.push(replaced);
    for (const name of created) this.zones[name] = `${this.zones[name] ?? ""}z`;
    this.push();
    return created;
  }

  push(): void {
    for (const { folder } of this.runners) folder.write("terraform.tfvars.json", JSON.stringify({ zones: this.zones }));
  }

  note(words: string, { status, output }: Result): void {
    this.story.push(`$ ${words} (exit ${status})\n${output}`);
    const names = this.cloud.all().map(({ name }) => name);
    expect(names, this.story.join("\n")).toEqual([...new Set(names)]);
  }

  /** Runs a command until it succeeds, and answers each doubt as a person would, by looking in the cloud. */
  async finish(folder: Folder, words: string): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      const result = await folder.run(words);
      this.note(words, result);
      if (result.status === 0) return;
      expect([result.status, attempt], this.story.join("\n")).toEqual([3, 0]);
      for (const { address, found_id } of JSON.parse(await folder.succeed("status -json")).in_doubt) {
        const found = this.cloud.all().find(({ name }) => address === `sim_thing.it["${name}"]`);
        if (found && found_id) expect(found_id, this.story.join("\n")).toBe(found.id);
        await folder.succeed(`resolve ${found ? `-adopt=${found.id}` : "-retry"} ${address}`);
      }
    }
  }

  async play(mishap: (typeof MISHAPS)[number]): Promise<void> {
    const { random } = this;
    const [actor, other] = random.chance(50) ? this.runners : this.runners.toReversed();
    this.story.push(`== ${mishap}`);
    const restore = mishap.startsWith("restore") ? await this.store.backUp() : undefined;
    const created = this.edit();
    if (mishap === "none" || mishap === "restore") await this.finish(actor.folder, APPLY);
    else {
      const held = await actor.folder.holdAt(`create ${random.pick(created)}`, random.pick(["before", "after"]), APPLY);
      if (mishap.startsWith("kill")) actor.folder.powerOff(held.child);
      if (mishap === "cut" || mishap === "restore in a run") actor.cable.cut();
      if (mishap === "restore in a run") {
        await restore();
        actor.cable.mend();
      }
      if (mishap === "stall") {
        held.child.kill("SIGSTOP");
        this.note("the other runner takes over", await other.folder.run(APPLY));
        held.child.kill("SIGCONT");
      }
      held.release();
      this.note(APPLY, await held.result);
      actor.cable.mend();
    }
    if (mishap === "restore") await restore();
    if (mishap === "kill and wipe") {
      rmSync(actor.folder.path(".terraform"), { recursive: true });
      await actor.folder.initialise();
    }
    // A runner that has never heard of the lost runs cannot know their objects, so it works on others meanwhile.
    if (restore && random.chance(70)) {
      const targets = this.edit(true).map((name) => `-target=sim_thing.it["${name}"]`);
      await this.finish(other.folder, `${APPLY} ${targets.join(" ")}`);
    }
    const next = restore || random.chance(50) ? actor : other;
    if (!restore && random.chance(50)) await this.finish(next.folder, "resume -auto-approve -lock-timeout=60s");
    await this.finish(next.folder, APPLY);
    await this.expectSettled(next.folder);
  }

  /** The cloud is as the repository asks, and the exported state is the cloud. */
  async expectSettled(folder: Folder): Promise<void> {
    const cloud = this.cloud.all();
    const story = this.story.join("\n");
    expect(Object.fromEntries(cloud.map(({ name, zone }) => [name, zone])), story).toEqual(this.zones);
    const [{ instances }] = JSON.parse(await folder.succeed("state pull")).resources;
    expect(instances.map(({ attributes }) => attributes.id).sort(), story).toEqual(cloud.map(({ id }) => id).sort());
  }
}

describe.each([
  ["s3", onS3],
  ["pg", onPg],
])("two runners on %s", (_, newStore) => {
  test.each(SEEDS)("lose and duplicate nothing, with seed %i", { timeout: 900_000 }, async (seed) => {
    const store = await newStore();
    const runners = [];
    for (const _ of [0, 1]) {
      const folder = cloneOf(store, runners[0]?.folder);
      const cable = await cableTo(store.environment[store.addressVariable]);
      Object.assign(folder.env, { [store.addressVariable]: cable.url, CAIRN_LOCK_LEASE_SECONDS: "4" });
      folder.write("main.tf", MAIN);
      runners.push({ folder: await folder.initialise(), cable });
    }
    const random = seeded(seed);
    const team = new Team(random, store, runners);
    team.push();
    await team.finish(runners[0].folder, APPLY);
    // Each seed meets every mishap once, in an order of its own.
    const ranked = MISHAPS.map((mishap) => [random.below(1000), mishap] as const).sort(([a], [b]) => a - b);
    for (const [, mishap] of ranked) await team.play(mishap);

    const heads = [];
    for (const { folder } of runners) await team.finish(folder, APPLY);
    for (const { folder } of runners) heads.push(JSON.parse(await folder.succeed("journal verify -json")).head);
    expect(heads[0]).toBe(heads[1]);
    await team.expectSettled(runners[0].folder);
    const fresh = await cloneOf(store, runners[0].folder).initialise();
    expect(JSON.parse(await fresh.succeed("journal verify -json")).head).toBe(heads[0]);
  });
});
