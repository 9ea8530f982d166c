// Bundles the command line and the library. Usage: node scripts/build.mjs [OUTPUT-FOLDER]
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { build } from "esbuild";
import { pageDefinitions } from "./build-page.mjs";
import { notices } from "./notices.mjs";

/** Every command pays for the size of the bundle, so these are loaded from node_modules by the few that need them. */
const SELDOM_NEEDED = [
  "@aws-sdk/*",
  "@smithy/*",
  "@vscode/*",
  "bindings",
  "diff",
  "glob",
  "ipaddr.js",
  "openpgp",
  "pg",
  "ssh2",
  "system-ca",
  "tar",
  "unbzip2-stream",
  "undici",
  "xz-decompress",
  "yauzl",
];

const DRIVERS = "src/backends/drivers";

const folder = resolve(process.argv[2] ?? "dist");
const common = { bundle: true, platform: "node", target: "node20", loader: { ".hcl": "text" }, logLevel: "warning" };
const declareType = (place, type) => writeFileSync(join(place, "package.json"), `${JSON.stringify({ type })}\n`);
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

async function buildLibrary() {
  const outdir = join(folder, "library");
  await build({
    ...common,
    entryPoints: ["src/index.ts"],
    outdir,
    splitting: true,
    format: "esm",
    packages: "external",
  });
  declareType(outdir, "module");
}

/** In the form that src/cli/bundle.ts loads: one function, in ASCII. */
async function buildCommand() {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    write: false,
    metafile: true,
    format: "cjs",
    external: SELDOM_NEEDED,
    // Only this form of it lets the unused operators be left out.
    alias: { rxjs: "./node_modules/rxjs/dist/esm/index.js" },
    supported: { "dynamic-import": false },
    define: { ...(await pageDefinitions()), "import.meta.url": "__filename" },
  });
  const text = `(function (require, __filename) {${outputFiles[0].text}})\n${notices(metafile)}`;
  writeFileSync(join(folder, "command.js"), text.replace(/[\u0080-\uffff]/g, escaped));
}

/** One bundle for each backend driver that has a thread.ts. The command line and the library each look for them beside themselves. */
const buildStoreThreads = (place) =>
  build({
    ...common,
    entryPoints: readdirSync(DRIVERS)
      .map((name) => ({ in: join(DRIVERS, name, "thread.ts"), out: `store-thread-${name}` }))
      .filter((entry) => existsSync(entry.in)),
    outdir: place,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    packages: "external",
    supported: { "dynamic-import": false },
  });

/** The second process of a traced run. Only it has the OpenTelemetry SDK, which a short run waits for it to load. */
async function buildTraceExporter(places) {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: ["src/tracing/exporter/main.ts"],
    write: false,
    metafile: true,
    format: "cjs",
    // Only this form of the SDK lets its unused parts be left out.
    mainFields: ["module", "main"],
    conditions: ["module"],
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__filename" },
  });
  for (const place of places)
    writeFileSync(join(place, "trace-exporter.cjs"), `${outputFiles[0].text}\n${notices(metafile)}`);
}

async function writeCodeCache() {
  const { outputFiles } = await build({ ...common, entryPoints: ["src/cli/bundle.ts"], write: false, format: "esm" });
  const { codeCacheIn, commandIn } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  setFlagsFromString("--no-lazy");
  const command = commandIn(folder);
  // A cache is accepted only under the flags that it was written with.
  setFlagsFromString("--lazy");
  writeFileSync(codeCacheIn(folder), command.createCachedData());
}

rmSync(folder, { recursive: true, force: true });
const places = [folder, join(folder, "library")];
for (const place of places) mkdirSync(place, { recursive: true });
declareType(folder, "commonjs");
await Promise.all([
  buildLibrary(),
  buildCommand(),
  ...places.map(buildStoreThreads),
  buildTraceExporter(places),
  build({ ...common, entryPoints: ["src/cli/launcher.ts"], outfile: join(folder, "cairn.js"), format: "cjs" }),
]);
await writeCodeCache();
