import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { parseHandshake } from "../../src/providers/plugin/handshake.js";
import { endProcess, processStartTime } from "../../src/providers/plugin/process-identity.js";
import { fromNative } from "../../src/values/native.js";
import { enlarge, installPlugin } from "./plugins.js";

const settings = fromNative({ region: "" });
const withTls = { environment: { TF_DISABLE_PLUGIN_TLS: "" } };
const running = (identities) => identities.filter(({ pid, startTime }) => processStartTime(pid) === startTime);

describe("starting", () => {
  test.each([
    ["exits", {}, /exited with status 3.*libmock/s],
    ["silent", { handshakeMilliseconds: 300 }, /not ready after 0.3 seconds/],
    ["chatty", {}, /does not seem to be a provider.*Hello/],
    ["old", {}, /protocol 4.*speaks 5 and 6/],
    ["tcp impostor", withTls, /could not be connected to/],
    ["schema-error", {}, /no schema today/],
    ["missing", { executable: "/no/such/plugin" }, /could not be run.*cairn init/],
  ])("a plugin that is %s is reported and ended", async (traits, options, message) => {
    const plugin = installPlugin("mock", traits);
    await expect(plugin.factory(options).start()).rejects.toThrow(message);
    expect(running(plugin.started)).toEqual([]);
  });

  test("TCP works with mutual TLS", async () => {
    const provider = await installPlugin("mock", "tcp").factory(withTls).start();
    expect((await provider.validateSettings(settings)).prepared).toBeDefined();
  });

  test.each([
    [{}, "off"],
    [{ TF_LOG: "DEBUG", TF_LOG_PATH: "log" }, "debug"],
    [{ TF_LOG: "DEBUG", TF_LOG_PROVIDER: "off", TF_LOG_PATH: "log" }, "off"],
  ])("logging under %j", async (environment, level) => {
    const plugin = installPlugin("mock");
    const provider = await plugin.factory({ environment }).start();
    expect((await provider.configure(settings, false)).diagnostics).toMatchObject([{ summary: level, detail: level }]);
    await provider.shutDown();
    const log = join(plugin.options.directory, "log");
    expect(existsSync(log) && readFileSync(log, "utf8")).toBe(level !== "off" && "a log line\n");
  });
});

describe("the handshake", () => {
  test.each([
    [":1234", "127.0.0.1"],
    ["0.0.0.0:1234", "127.0.0.1"],
    ["[::]:1234", "::1"],
    ["[::1]:1234", "::1"],
    ["localhost:1234", "localhost"],
  ])("%s is reached at %s", (address, host) => {
    expect(parseHandshake(`1|5|tcp|${address}|grpc\r`).endpoint).toEqual({ host, port: 1234 });
  });

  test("nothing goes to another host in the clear", () => {
    expect(() => parseHandshake("1|5|tcp|plugin.invalid:1234|grpc|")).toThrow(/without TLS/);
  });
});

describe("ending", () => {
  test.each(["obedient", "stubborn"])("shutDown leaves nothing of a plugin that is %s", async (trait) => {
    const plugin = installPlugin("mock", trait);
    const provider = await plugin.factory().start();
    expect(statSync(plugin.socketFolder()).mode & 0o777).toBe(0o700);
    expect(running([provider.process])).toHaveLength(1);
    await provider.shutDown();
    expect([running(plugin.started), existsSync(plugin.socketFolder())]).toEqual([[], false]);
    expect(plugin.calls()).toContain("StreamStdio");
  });

  test("a plugin leads its own process group", async () => {
    const provider = await installPlugin("mock").factory().start();
    expect(process.kill(-provider.process.pid, 0)).toBe(true);
  });

  test.each(["", "process.exit(0)"])("no plugin outlives a program that ends with %j", async (ending) => {
    const plugin = installPlugin("mock");
    const { directory } = plugin.options;
    const contents = `import { pluginFactory } from "./src/providers/plugin/factory.ts";
      console.log(JSON.stringify((await pluginFactory(${JSON.stringify(plugin.options)}).start()).process)); ${ending}`;
    const outfile = join(directory, "program.mjs");
    buildSync({
      stdin: { contents, resolveDir: resolve() },
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
    });
    symlinkSync(resolve("node_modules"), join(directory, "node_modules"));
    plugin.started.push(JSON.parse(execFileSync(process.execPath, [outfile], { encoding: "utf8" })));
    await expect.poll(() => running(plugin.started), { timeout: 30_000 }).toEqual([]);
    expect(existsSync(plugin.socketFolder())).toBe(false);
  });

  test("endProcess spares another process with the same id", async () => {
    const plugin = installPlugin("mock");
    const { process: identity } = await plugin.factory().start();
    await endProcess({ ...identity, startTime: "earlier" });
    expect(running([identity])).toHaveLength(1);
    await endProcess(identity);
    expect(running([identity])).toEqual([]);
  });
});

describe("the schema cache", () => {
  const schemaCalls = (plugin) => plugin.calls().filter((name) => name === "GetSchema").length;
  const cached = { onCachedSchema: () => {} };
  async function warmed(traits = "", environment = {}) {
    const plugin = installPlugin("mock", traits);
    enlarge(plugin.options.executable);
    await plugin.factory({ environment }).schema();
    return plugin;
  }

  test("the process that gave the schema is handed out, or released", async () => {
    const plugin = installPlugin("mock");
    const factory = plugin.factory({ cacheDirectory: undefined });
    await factory.schema();
    expect([(await factory.start()).process]).toEqual(plugin.started);
    const unused = plugin.factory();
    await unused.schema();
    await Promise.all([unused.release(), factory.release()]);
    expect(running(plugin.started)).toEqual([plugin.started[0]]);
  });

  test("once warm the plugin is not asked, and starts while the cache is read", async () => {
    const plugin = await warmed();
    const warm = plugin.factory(cached);
    expect((await warm.schema()).managed.get("mock_thing").version).toBe(3);
    expect(plugin.started).toHaveLength(2);
    expect((await warm.start()).process).toEqual(plugin.started[1]);
    expect(schemaCalls(plugin)).toBe(1);
  });

  test("it is not read unless that is allowed, nor for a plugin that must be asked, nor for a small one", async () => {
    const [large, demanding, small] = [await warmed(), await warmed("needs-schema"), installPlugin("mock")];
    await small.factory().schema();
    await Promise.all([large.factory().schema(), demanding.factory(cached).schema(), small.factory(cached).schema()]);
    expect([large, demanding, small].map(schemaCalls)).toEqual([2, 2, 2]);
  });

  test.each([
    [{ BETA: "no" }, { BETA: "yes" }, 2],
    [{}, { API_TOKEN: "first-secret" }, 2],
    [{ API_TOKEN: "" }, { API_TOKEN: "first-secret" }, 2],
    [{ API_TOKEN: "first-secret", GITHUB_REF: "a", RUN_ID: "1" }, { API_TOKEN: "b", GITHUB_REF: "b", RUN_ID: "2" }, 1],
  ])("from %j to %j the plugin is asked %i times", async (before, environment, count) => {
    const plugin = await warmed("", before);
    await plugin.factory({ ...cached, environment }).schema();
    expect(schemaCalls(plugin)).toBe(count);
    const { cacheDirectory } = plugin.options;
    const [file] = readdirSync(cacheDirectory);
    expect(readFileSync(join(cacheDirectory, file), "latin1")).not.toMatch(/first-secret|BETA/);
  });

  test.each([
    ["a changed binary", ({ executable }) => appendFileSync(executable, "\n")],
    [
      "a damaged file",
      ({ cacheDirectory }) => {
        const file = join(cacheDirectory, readdirSync(cacheDirectory)[0]);
        writeFileSync(file, readFileSync(file, "latin1").replace("password", "passwurd"), "latin1");
      },
    ],
  ])("%s is a miss", async (_name, spoil) => {
    const plugin = await warmed();
    spoil(plugin.options);
    expect((await plugin.factory(cached).schema()).managed.get("mock_thing").block.attributes.has("password")).toBe(
      true,
    );
    expect(schemaCalls(plugin)).toBe(2);
  });

  test("a folder that cannot be made does no harm", async () => {
    const plugin = installPlugin("mock");
    enlarge(plugin.options.executable);
    const schema = await plugin
      .factory({ ...cached, cacheDirectory: join(plugin.options.executable, "cache") })
      .schema();
    expect([...schema.managed.keys()]).toEqual(["mock_thing"]);
  });
});
