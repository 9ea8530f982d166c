import { describe, expect, test } from "vitest";
import { batchersOf } from "../../src/providers/batch.js";
import { builtInProvider } from "../../src/providers/built-in/provider.js";
import { defineProvider } from "../../src/providers/defined/provider.js";
import { proposedValue } from "../../src/providers/proposal.js";
import { nullValue, stringValue } from "../../src/values/construct.js";
import { fromNative, toNative, UNKNOWN } from "../../src/values/native.js";
import { decode } from "./schemas.js";

/** Drives one resource type as the engine does. */
async function drive(factory, type, settings = "", allowDeferral = false) {
  const [schema, provider] = [await factory.schema(), await factory.start()];
  await provider.configure(decode(settings, schema.provider), allowDeferral);
  const { block } = schema.managed.get(type);
  const request = async (text, prior = nullValue(block.type)) => {
    const configuration = text === null ? nullValue(block.type) : decode(text, block);
    const proposed = proposedValue(block, prior, configuration);
    return {
      type,
      prior,
      configuration,
      planned: await provider.plan({ type, prior: { value: prior }, proposed, configuration }),
    };
  };
  return {
    provider,
    request,
    apply: async (text, prior = undefined) => provider.apply(await request(text, prior)),
    readData: (name, text) =>
      provider.readData({ type: name, configuration: decode(text, schema.data.get(name).block) }),
  };
}

describe("the built-in provider", () => {
  const readRemoteState = async (backend, configuration, workspace) =>
    workspace === "default"
      ? new Map([["from", stringValue(`${backend} ${toNative(configuration).path}`)]])
      : undefined;
  const start = () => drive(builtInProvider({ readRemoteState }), "terraform_data");

  test.each([
    ["nothing", "input = [1]", { id: expect.any(String), output: [1] }, 0],
    ["the input", "input = 2", { id: expect.any(String), output: UNKNOWN }, 0],
    ["the triggers", "input = [1]\ntriggers_replace = 1", { id: UNKNOWN, output: UNKNOWN }, 1],
  ])("terraform_data after a change of %s", async (_name, text, expected, replacements) => {
    const { apply, request } = await start();
    const { planned } = await request(text, (await apply("input = [1]")).value);
    expect(toNative(planned.value)).toMatchObject(expected);
    expect(planned.requiresReplace ?? []).toHaveLength(replacements);
  });

  test("a moved null_resource needs no change, and nothing else moves", async () => {
    const { provider, request } = await start();
    const source = { version: 0, json: '{"id":"7","triggers":{"a":"b"}}' };
    const move = { type: "terraform_data", sourceProvider: "registry.terraform.io/hashicorp/null", source };
    const { value } = await provider.move({ ...move, sourceType: "null_resource" });
    expect((await request('triggers_replace = { a = "b" }', value)).planned).toEqual({ value });
    expect((await provider.move({ ...move, sourceType: "other" })).diagnostics).toHaveLength(1);
  });

  test("import, stored objects and functions", async () => {
    const { provider } = await start();
    expect(toNative((await provider.import("terraform_data", { id: "x" })).objects[0].value).id).toBe("x");
    const upgrade = (json) => provider.upgrade("terraform_data", { version: 0, json });
    expect(toNative((await upgrade('{"id":"x","gone":1}')).value)).toMatchObject({ id: "x", input: null });
    expect((await upgrade('{"id":[]}')).diagnostics).toHaveLength(1);
    expect(await provider.callFunction("encode_expr", [fromNative([1])])).toEqual({ value: stringValue("[1]") });
    expect(await provider.callFunction("encode_tfvars", [fromNative(1)])).toHaveProperty("error");
  });

  test("remote state", async () => {
    const { readData } = await start();
    const read = (text) => readData("terraform_remote_state", `backend = "local"\n${text}`);
    const { value } = await read('config = { path = "p" }\ndefaults = { from = 1, other = 2 }');
    expect(toNative(value).outputs).toEqual({ from: "local p", other: 2 });
    expect((await read('workspace = "none"')).diagnostics[0].summary).toMatch(/not found/);
    expect((await read("config = 1")).diagnostics[0].path).toEqual([{ attribute: "config" }]);
  });
});

const attributes = {
  id: { type: "string", computed: true },
  revision: { type: "number", computed: true, changesOnUpdate: true },
  name: { type: "string", required: true, forcesReplacement: true },
  ports: { type: { list: "number" } },
};

describe("a defined provider", () => {
  function start(overrides = {}, settings = 'prefix = "p"', allowDeferral = false) {
    const cloud = new Map();
    const factory = defineProvider({
      settings: { prefix: { type: "string" } },
      configure: ({ prefix }) => ({ prefix }),
      resources: {
        my_thing: {
          attributes,
          create: (wanted, { client }) =>
            cloud.set(wanted.name, { ...wanted, id: client.prefix + wanted.name, revision: 1 }).get(wanted.name),
          read: ({ name }) => cloud.get(name) ?? null,
          update: (_wanted, { revision }) => ({ revision: revision + 1 }),
          delete: ({ name }) => cloud.delete(name),
          import: (name) => ({ name }),
          ...overrides,
        },
      },
      dataSources: {
        my_count: { attributes: { total: { type: "number", computed: true } }, read: () => ({ total: cloud.size }) },
      },
    });
    return drive(factory, "my_thing", settings, allowDeferral);
  }

  test("an object's life", async () => {
    const { provider, request, apply, readData } = await start();
    const { value } = await apply('name = "a"');
    expect(toNative(value)).toEqual({ id: "pa", name: "a", ports: null, revision: 1 });
    expect(toNative((await readData("my_count", "")).value)).toEqual({ total: 1 });
    expect((await request('name = "a"', value)).planned.value).toEqual(value);
    expect((await request('name = "b"', value)).planned.requiresReplace).toEqual([[{ attribute: "name" }]]);
    expect(toNative((await apply('name = "a"\nports = ["1"]', value)).value)).toMatchObject({
      id: "pa",
      ports: [1],
      revision: 2,
    });
    const [imported] = (await provider.import("my_thing", { id: "a" })).objects;
    expect(toNative((await provider.read({ type: "my_thing", current: imported })).value).id).toBe("pa");
    expect((await apply(null, value)).value.kind).toBe("null");
    expect((await provider.read({ type: "my_thing", current: { value } })).value.kind).toBe("null");
  });

  test("without update, any change replaces", async () => {
    const { request, apply } = await start({ update: undefined });
    const { planned } = await request('name = "a"\nports = []', (await apply('name = "a"')).value);
    expect(planned.requiresReplace).toEqual([[{ attribute: "ports" }]]);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("no room")), null, /no room/],
    [
      "gives one bad value, and the object is kept",
      () => ({ id: "x", revision: [] }),
      expect.objectContaining({ id: "x" }),
      /"revision"/,
    ],
  ])("a create that %s", async (_name, create, object, message) => {
    const { value, diagnostics } = await (await start({ create })).apply('name = "a"');
    expect([toNative(value), diagnostics[0].detail]).toEqual([object, expect.stringMatching(message)]);
  });

  test("unknown settings defer a read, or refuse it", async () => {
    const read = async (allowed) => (await start({}, "prefix = unknown", allowed)).readData("my_count", "");
    expect((await read(true)).deferred).toBe("provider_config_unknown");
    expect((await read(false)).diagnostics[0].summary).toMatch(/not known yet/);
  });

  test.each([
    ["no delete", { delete: undefined }, /needs "create" and "delete"/],
    ["an unknown type", { attributes: { a: { type: "text" } } }, /type of my_thing.a/],
    ["an empty batch", { batch: { size: 0, waitMilliseconds: 1 } }, /"size"/],
  ])("a definition with %s is refused", (_name, overrides, message) => {
    expect(() => start(overrides)).toThrow(message);
  });
});

describe("batches", () => {
  async function run(names, apply) {
    const resources = { my_thing: { attributes, batch: { size: 2, waitMilliseconds: 50, apply } } };
    const { provider, request } = await drive(defineProvider({ resources }), "my_thing");
    const timers = new Set<() => void>();
    const batcherOf = batchersOf(provider, (_milliseconds, callback) => {
      timers.add(callback);
      return () => timers.delete(callback);
    });
    const replies = (await Promise.all(names.map((name) => request(`name = "${name}"`)))).map((each) =>
      batcherOf("my_thing").apply(each),
    );
    for (const fire of timers) fire();
    return Promise.allSettled(replies);
  }

  test("fill by size, flush by time, and fail one by one", async () => {
    const sizes = [];
    const results = await run(["a", "bad", "c"], (operations) => {
      sizes.push(operations.length);
      return operations.map(({ wanted }) => (wanted.name === "bad" ? new Error("refused") : { id: wanted.name }));
    });
    expect(sizes).toEqual([2, 1]);
    expect(results.map(({ value }) => value.diagnostics[0]?.detail ?? toNative(value.value).id)).toEqual([
      "a",
      "refused",
      "c",
    ]);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("timeout"))],
    ["miscounts", () => [{}]],
  ])("one that %s leaves every item in doubt", async (_name, apply) => {
    expect(await run(["a", "b"], apply)).toMatchObject([{ reason: { sent: true } }, { reason: { sent: true } }]);
  });
});
