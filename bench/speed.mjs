// Times the kit's workloads. Usage, after a build: npm run bench -- [--runs N] [--peers terraform,tofu] [WORKLOAD...]
// Beside cairn stand its floor, each peer that is installed, and that peer with its providers' logging off.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs, promisify } from "node:util";
import { build } from "esbuild";
import { WORKLOADS } from "../test/kit/lib/workloads.mjs";
import { commandOf, Workspace } from "../test/kit/lib/workspace.mjs";

const LOGGERS = ["SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX"];
const PROVIDERS = ["NULL", "RANDOM", "AWS"].map((name) => `PROVIDER_${name}`);
const NO_LOGGING = Object.fromEntries([...LOGGERS, ...PROVIDERS].map((name) => [`TF_LOG_${name}`, "off"]));
const FLOOR = resolve("node_modules/.cache/cairn-floor");

const options = { runs: { type: "string", default: "3" }, peers: { type: "string", default: "terraform,tofu" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

function isInstalled(peer) {
  try {
    return commandOf(peer);
  } catch {
    return false;
  }
}

async function seconds(workspace, engine, words) {
  const { code, stderr, seconds } = await workspace.exec(engine, words, { timeoutMs: 1_800_000 });
  if (code !== 0) throw new Error(`${engine} ${words.join(" ")}: ${stderr}`);
  return seconds;
}

/** Gives `use` a fresh workspace in which the workload is ready to be timed. */
async function prepared({ files, size, env, prepare = [] }, engine, environment, use) {
  const workspace = new Workspace(files(size));
  Object.assign(workspace.env, env, environment);
  try {
    await workspace.init(engine);
    for (const words of prepare) await seconds(workspace, engine, words);
    return await use(workspace);
  } finally {
    workspace.remove();
  }
}

const timeEngine = (engine, environment) => (workload) =>
  prepared(workload, engine, environment, (workspace) =>
    seconds(workspace, engine, [...workload.timed, ...(engine === "cairn" ? (workload.cairnOnly ?? []) : [])]),
  );

/** Only for plugin binaries that keep nothing: the sim provider's calls would not succeed twice. */
function timeFloor(workload) {
  if (/sim_thing|terraform_data/.test(Object.values(workload.files(1)).join())) return undefined;
  return prepared(workload, "cairn", {}, async ({ dir, env }) => {
    const floor = (script, ...words) =>
      promisify(execFile)(process.execPath, [resolve(FLOOR, `${script}.mjs`), ...words], { cwd: dir, env });
    await floor("record", workload.timed[0], "calls");
    const start = performance.now();
    await floor("replay", "calls");
    return (performance.now() - start) / 1000;
  });
}

await build({
  entryPoints: [resolve(import.meta.dirname, "floor/*.ts")],
  outdir: FLOOR,
  outExtension: { ".js": ".mjs" },
  ...{ bundle: true, packages: "external", platform: "node", format: "esm" },
  loader: { ".hcl": "text" },
});

const columns = { floor: timeFloor, cairn: timeEngine("cairn") };
for (const peer of values.peers.split(",").filter(isInstalled)) {
  columns[peer] = timeEngine(peer);
  columns[`${peer}, no logs`] = timeEngine(peer, NO_LOGGING);
}

const table = {};
for (const name of positionals.length ? positionals : Object.keys(WORKLOADS)) {
  const samples = Object.entries(columns).map(([column, time]) => ({ column, time, taken: [] }));
  // The columns take turns, so that a slow spell of the machine falls on all of them.
  for (let run = 0; run < Number(values.runs); run++) {
    for (const { time, taken } of samples) taken.push(await time(WORKLOADS[name]));
  }
  const median = (taken) => taken.sort((a, b) => a - b)[taken.length >> 1];
  const timed = samples.filter(({ taken }) => taken[0] !== undefined);
  table[name] = Object.fromEntries(timed.map(({ column, taken }) => [column, Number(median(taken).toFixed(2))]));
}
console.log("Median seconds:");
console.table(table);
