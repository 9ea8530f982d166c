import { describe, expect, test } from "vitest";
import { ProviderLost } from "../../src/providers/provider.js";
import { fromNative, toNative } from "../../src/values/native.js";
import { installPlugin } from "./plugins.js";

async function start(traits = "") {
  const plugin = installPlugin("mock", `lists ${traits}`);
  const factory = plugin.factory();
  const [schema, provider] = [await factory.schema(), await factory.start()];
  const list = (script, limit = 10) =>
    provider.list({ type: "mock_thing", configuration: fromNative({ script }), limit });
  /** The names of the objects, and then what the diagnostics say. */
  const told = async (script, limit = 10) => {
    const { objects, diagnostics = [] } = await list(script, limit);
    return [
      ...objects.map(({ key }) => toNative(key.identity).name),
      ...diagnostics.map(({ severity, summary }) => `${severity}: ${summary}`),
    ];
  };
  return { plugin, schema, provider, list, told };
}

describe("a plugin's list", () => {
  test.each([
    [5, ""],
    [6, "new"],
  ])("has a schema, and gives identities, in protocol %i", async (_protocol, traits) => {
    const { schema, list, told } = await start(traits);
    expect([...schema.lists.get("mock_thing").block.attributes.keys()]).toEqual(["script"]);
    expect((await list("a")).objects[0].displayName).toBe("the a");
    expect(await told("a warning b")).toEqual(["a", "b", "warning: a warning"]);
    expect(await told("")).toEqual([]);
  });

  test("is not asked for with a configuration that is not valid", async () => {
    const { plugin, told } = await start();
    expect(await told("a invalid")).toEqual(["error: not valid"]);
    expect(plugin.calls()).not.toContain("ListResource");
  });

  test("is cancelled at the limit, and the next call is answered", async () => {
    const { plugin, told } = await start();
    expect(await told("a b c hang", 2)).toEqual(["a", "b"]);
    await expect.poll(plugin.calls).toContain("cancelled");
    expect(await told("d")).toEqual(["d"]);
  });

  test("that does not reach its end is an error", async () => {
    const { list, told } = await start();
    expect(await told("a error b")).toEqual(["a", "error: an error"]);
    expect(await told("a status")).toEqual(["a", "error: A provider call failed"]);
    expect(await told("a half")).toEqual(["a", "error: A provider call failed"]);
    expect(await told("a nameless b")).toEqual(["a", "error: Unreadable provider reply"]);
    await expect(list("a die")).rejects.toThrow(ProviderLost);
  });

  test("that the plugin ends early as it is stopped is an error", async () => {
    const { plugin, provider, told } = await start();
    const listing = told("hang");
    await expect.poll(plugin.calls).toContain("ListResource");
    await provider.stop();
    expect(await listing).toEqual(["error: A list was cut short"]);
  });
});
