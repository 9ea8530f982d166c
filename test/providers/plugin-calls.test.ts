import { describe, expect, test } from "vitest";
import { proposedValue } from "../../src/providers/proposal.js";
import { ProviderLost } from "../../src/providers/provider.js";
import { nullValue, stringValue } from "../../src/values/construct.js";
import { encodeJson } from "../../src/values/json.js";
import { fromNative, toNative, UNKNOWN } from "../../src/values/native.js";
import { installPlugin } from "./plugins.js";
import { decode } from "./schemas.js";

const textOf = (bytes) => Buffer.from(bytes).toString();

async function startSim(settings = "", allowDeferral = false) {
  const factory = installPlugin("sim").factory();
  const [schema, provider] = [await factory.schema(), await factory.start()];
  await provider.configure(decode(settings, schema.provider), allowDeferral);
  const { block } = schema.managed.get("sim_named");
  const plan = (text, prior = { value: nullValue(block.type) }) => {
    const configuration = decode(text, block);
    return provider.plan({
      type: "sim_named",
      prior,
      configuration,
      proposed: proposedValue(block, prior.value, configuration),
    });
  };
  return { schema, provider, block, plan };
}

describe("protocol 6", () => {
  const type = "sim_named";

  test("the schema", async () => {
    const { schema, block } = await startSim();
    expect([...schema.managed.keys()]).toEqual(["sim_named", "sim_thing"]);
    expect(schema.managed.get("__proto__")).toBeUndefined();
    expect(schema.managed.get(type).identity.requiredForImport).toEqual(["name"]);
    expect(block.attributes.get("password").writeOnly).toBe(true);
    expect(block.attributes.get("ports").nested.nesting).toBe("map");
    expect(block.blocks.get("rule").nesting).toBe("set");
    expect(schema.capabilities.planDestroy).toBe(true);
  });

  test("an object's life", async () => {
    const { schema, provider, block, plan } = await startSim();
    const configuration = decode('name = "a"', block);
    const planned = await plan('name = "a"');
    expect(toNative(planned.value)).toMatchObject({ id: UNKNOWN, size: 1 });
    const created = await provider.apply({ type, prior: nullValue(block.type), planned, configuration });
    expect([created.diagnostics, textOf(created.private), toNative(created.identity)]).toEqual([
      undefined,
      "applied",
      { name: "a" },
    ]);

    const upgraded = await provider.upgrade(type, { version: 0, json: encodeJson(created.value, block.type) });
    const identity = await provider.upgradeIdentity(type, { version: 0, json: '{"name":"a"}' });
    const read = await provider.read({
      type,
      current: { ...created, value: upgraded.value, identity: identity.value },
    });
    expect(read).toEqual({ value: created.value, private: created.private, identity: created.identity });
    expect((await plan('name = "b"', read)).requiresReplace).toEqual([[{ attribute: "name" }]]);

    const found = await provider.readData({
      type: "sim_thing",
      configuration: decode('name = "a"', schema.data.get("sim_thing").block),
    });
    expect(toNative(found.value).id).toBe("a");
    for (const by of [{ id: "a" }, { identity: created.identity }]) {
      expect((await provider.import(type, by)).objects.map(({ value }) => toNative(value).id)).toEqual(["a"]);
    }
    const nothing = nullValue(block.type);
    await provider.apply({ type, prior: read.value, planned: { value: nothing }, configuration: nothing });
    expect((await provider.read({ type, current: read })).value.kind).toBe("null");
  });

  test("an identity goes to the provider only when its version is another", async () => {
    const { provider } = await startSim();
    await provider.shutDown();
    const json = '{"name":"a"}';
    expect(toNative((await provider.upgradeIdentity(type, { version: 0, json })).value)).toEqual({ name: "a" });
    await expect(provider.upgradeIdentity(type, { version: 1, json })).rejects.toBeInstanceOf(ProviderLost);
  });

  test("diagnostics name their attribute", async () => {
    const { provider, block } = await startSim();
    const { diagnostics } = await provider.validate("managed", type, decode('name = ""', block));
    expect(diagnostics).toEqual([
      { severity: "error", summary: "name must not be empty", path: [{ attribute: "name" }] },
    ]);
  });

  test.each([
    [true, "provider_config_unknown"],
    [false, undefined],
  ])("deferral allowed: %s", async (allowed, reason) => {
    const { plan } = await startSim("region = unknown", allowed);
    expect((await plan('name = "a"')).deferred).toBe(reason);
  });

  test("ephemeral resources and functions", async () => {
    const { schema, provider } = await startSim();
    const before = Date.now();
    const opened = await provider.open(
      "sim_token",
      decode('name = "t"\nrenew_ms = 5000', schema.ephemeral.get("sim_token").block),
    );
    expect(toNative(opened.value).value).toMatch(/^EPHEMERAL-/);
    expect(opened.renewAt).toBeGreaterThanOrEqual(before + 4999);
    const renewed = await provider.renew("sim_token", opened);
    expect(renewed.private).toEqual(opened.private);
    expect((await provider.close("sim_token", renewed)).diagnostics).toBeUndefined();
    expect(await provider.callFunction("shout", [stringValue("é")])).toEqual({ value: stringValue("É!") });
  });
});

describe("protocol 5", () => {
  const type = "mock_thing";
  const start = (traits = "") => installPlugin("mock", traits).factory().start();
  const object = (name) => fromNative({ name, password: "" });
  const create = (provider, name = "a") =>
    provider.apply({ type, prior: nullValue(), planned: { value: object(name) }, configuration: nullValue() });

  test.each([
    ["content", 3],
    ["warns", 5],
  ])("a validation is repeated only under other settings or after a remark: %s", async (trait, count) => {
    const plugin = installPlugin("mock", trait);
    const factory = plugin.factory();
    for (const [region, names] of [
      ["east", "aab"],
      ["east", "a"],
      ["west", "a"],
    ]) {
      const provider = await factory.start();
      await provider.configure(fromNative({ region }), false);
      for (const name of names) await provider.validate("managed", type, object(name));
    }
    expect(plugin.calls().filter((name) => name === "ValidateResourceTypeConfig")).toHaveLength(count);
  });

  test("its own field numbers and prepared settings", async () => {
    const factory = installPlugin("mock").factory();
    const { version, block, identity } = (await factory.schema()).managed.get(type);
    expect([version, block.attributes.get("password").writeOnly, identity]).toEqual([3, true, undefined]);
    const { prepared } = await (await factory.start()).validateSettings(fromNative({ region: "" }));
    expect(toNative(prepared)).toEqual({ region: "default" });
  });

  test("provider_meta is a null unless given, and replies may be JSON", async () => {
    const provider = await start();
    const bare = await provider.read({ type, current: { value: object("a") } });
    expect([toNative(bare.value).name, [...bare.private]]).toEqual(["from JSON", [0xc0]]);
    const given = await provider.read({ type, current: { value: object("a") }, meta: fromNative({ module: "vpc" }) });
    expect(textOf(given.private)).toContain("vpc");
  });

  test("a move", async () => {
    const source = { version: 2, json: '{"name":"moved","password":null}' };
    const moved = await (await start()).move({
      type,
      source,
      sourceProvider: "a/b/c",
      sourceType: "c_old",
      sourcePrivate: Buffer.from("p"),
    });
    expect([toNative(moved.value).name, textOf(moved.private)]).toEqual(["moved", "a/b/c c_old 2 p"]);
  });

  test("messages past gRPC's usual 4 MB", async () => {
    const reply = await create(await start(), "x".repeat(6_000_000));
    expect([toNative(reply.value).name.length, reply.legacyTypeSystem]).toEqual([6_000_000, true]);
  });

  test("a call that is not implemented is refused", async () => {
    const { objects, diagnostics } = await (await start()).import(type, { id: "a" });
    expect([objects, diagnostics[0].detail]).toEqual([
      [],
      expect.stringContaining("does not implement ImportResourceState"),
    ]);
  });

  test("a failed read is a refusal", async () => {
    const { value, diagnostics } = await (await start("status")).read({ type, current: { value: object("a") } });
    expect([value.kind, diagnostics[0].detail]).toEqual(["null", expect.stringContaining("50% off")]);
  });

  test.each([
    ["status", /50% off/],
    ["garbage", /cannot be read/],
    ["panics", /status 2 during the call ApplyResourceChange.*panic: nil map/s],
  ])("an apply is in doubt after: %s", async (trait, message) => {
    const lost = await create(await start(trait)).catch((caught) => caught);
    expect(lost).toBeInstanceOf(ProviderLost);
    expect([lost.sent, lost.message]).toEqual([true, expect.stringMatching(message)]);
  });

  test("a call to a dead provider was certainly not sent", async () => {
    const provider = await start("panics");
    await expect(create(provider)).rejects.toMatchObject({ sent: true });
    await expect(create(provider)).rejects.toMatchObject({ sent: false });
    await provider.stop();
    await provider.shutDown();
  });
});
