import { expect, test } from "vitest";
import { wireTo } from "../support/proxies.js";
import { serveState } from "../support/state-server.js";
import { LEASED_STORES, pgStore, type Store, s3Store } from "./backend-stores.js";
import { APPLY, cloneOf } from "./team.js";

async function httpStore(): Promise<Store> {
  const environment = { TF_HTTP_ADDRESS: (await serveState()).address };
  return { block: 'backend "http" {}', environment, names: async () => [] };
}

async function overWire(store: Store) {
  const [name, address] = Object.entries(store.environment)[0];
  const wire = await wireTo(address);
  const folder = cloneOf(store);
  Object.assign(folder.env, { [name]: wire.url.replace(/\/$/, ""), CAIRN_LOCK_LEASE_SECONDS: "30" });
  return { wire, folder: await folder.initialise() };
}

// Each of these takes minutes of waiting, so they wait side by side.
test("a run names a store that has gone silent and ends, but sits out a slow transfer", {
  timeout: 600_000,
}, async () => {
  async function goSilent(store: Store) {
    const { wire, folder } = await overWire(store);
    const held = await folder.holdAt("create db", "after", APPLY);
    wire.isSilent = true;
    held.release();
    const { status, output } = await held.result;
    expect([status, output]).toEqual([1, expect.stringContaining("Waiting for the backend")]);
    expect(output).not.toMatch(/app\[0\]: Still creating|\(node:/);
    // The journal of the http backend is on this machine, so there the work goes on.
    expect(output).toMatch(store.block.includes("http") ? /cannot be exported/ : /not recorded.*created, id db-1/s);

    wire.isSilent = false;
    await folder.succeed(`${APPLY} -lock-timeout=1m`);
    expect(folder.objects()).toEqual(["app0-1", "db-1", "net-1"]);
  }

  async function goSlowly(store: Store) {
    const { wire, folder } = await overWire(store);
    folder.write("main.tf", 'output "padding" { value = join("", [for _ in range(30) : format("%1000000s", "")]) }');
    const applying = folder.start("apply", { input: null });
    await applying.printed(/Enter a value/);
    wire.bytesPerSecond = 250_000;
    applying.child.stdin.end("yes\n");
    expect((await applying.result).stderr).toBe("");
  }

  await Promise.all([
    ...[...LEASED_STORES.map(([, newStore]) => newStore), httpStore].map((newStore) => newStore().then(goSilent)),
    ...[() => s3Store("use_lockfile"), pgStore].map((newStore) => newStore().then(goSlowly)),
  ]);
});
