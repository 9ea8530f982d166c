// Holds cairn to its growth bound: ten times the work takes at most twelve times as long, in under 1 GB.
// Usage, after a build: node bench/growth.mjs [--scale 0.2] [--profile FOLDER] [SHAPE...]
// It goes by processor time, which other work on the machine disturbs less. `--profile` keeps a profile of each large step.
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Workspace } from "../test/kit/lib/workspace.mjs";
import { SHAPES } from "./growth/shapes.mjs";

const MOST_RATIO = 12;
const MOST_MEGABYTES = 1024;
const NODE_OPTIONS = `--max-old-space-size=2048 --require ${JSON.stringify(resolve(import.meta.dirname, "growth/usage.cjs"))}`;

const options = { scale: { type: "string", default: "1" }, profile: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

async function run(workspace, words, profile = "") {
  const usageFile = join(workspace.root, "usage.json");
  Object.assign(workspace.env, { USAGE_FILE: usageFile, PROFILE_FILE: profile, NODE_OPTIONS });
  const { code, stderr, seconds } = await workspace.exec("cairn", words, { timeoutMs: 600_000 });
  if (code !== 0) throw new Error(`cairn ${words.join(" ")}: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, "utf8"));
  return { cpu: (userCPUTime + systemCPUTime) / 1e6, wall: seconds, memory: maxRSS / 1024 };
}

/** The library makes these runs, since a process for each would take minutes. */
async function makeEarlierRuns(workspace, count) {
  const { openProject } = await import("../dist/library/index.js");
  const project = openProject({ directory: workspace.dir, environment: workspace.env });
  for (let turn = 1; turn <= count; turn++) {
    const { status } = await project.apply({ variables: { turn }, approve: async () => true });
    if (status !== "succeeded") throw new Error(`an earlier run has ${status}`);
  }
}

/** What each named step of a shape uses at one size. `profileFor` gives the file for a step's profile, if it is to have one. */
async function measure({ steps }, size, profileFor = () => "") {
  const workspace = new Workspace();
  const megabytes = (name) => (statSync(workspace.path(name), { throwIfNoEntry: false })?.size ?? 0) / 2 ** 20;
  const results = new Map();
  try {
    for (const { name, files, words, earlierRuns } of steps) {
      if (files) {
        for (const [file, content] of Object.entries(files(size))) workspace.write(file, content);
        await run(workspace, ["init", `-plugin-dir=${workspace.mirrors[0]}`]);
      }
      if (earlierRuns) await makeEarlierRuns(workspace, size);
      const usage = words && (await run(workspace, words, name && profileFor(name)));
      const journal = megabytes("terraform.tfstate.cairn/terraform.tfstate.journal");
      if (name) results.set(name, { ...usage, journal, state: megabytes("terraform.tfstate") });
    }
    return results;
  } finally {
    workspace.remove();
  }
}

const profiling = (shape) => (step) =>
  values.profile && resolve(values.profile, `${shape}-${step.replace(/\W+/g, "-")}.cpuprofile`);

const HEADINGS = ["10N", "CPU s", "ratio", "wall s", "ratio", "peak MB", "journal MB", "state MB"];
const print = (label, cells) => console.log(label.padEnd(38) + cells.map((cell) => String(cell).padStart(14)).join(""));

const unknown = positionals.find((name) => !(name in SHAPES));
if (unknown) throw new Error(`There is no shape ${unknown}. There are: ${Object.keys(SHAPES).join(", ")}`);

if (values.profile) mkdirSync(values.profile, { recursive: true });
print("A pair is at N, and at 10N", HEADINGS);
for (const name of positionals.length ? positionals : Object.keys(SHAPES)) {
  // A multiple of four, so that each shape can halve it twice.
  const size = Math.max(1, Math.round((SHAPES[name].size * Number(values.scale)) / 40)) * 4;
  const smaller = await measure(SHAPES[name], size);
  for (const [step, large] of await measure(SHAPES[name], size * 10, profiling(name))) {
    const small = smaller.get(step);
    const pair = (key, digits) => `${small[key].toFixed(digits)} ${large[key].toFixed(digits)}`;
    const timing = (key) => [pair(key, 2), (large[key] / small[key]).toFixed(1)];
    const cells = [
      size * 10,
      ...timing("cpu"),
      ...timing("wall"),
      large.memory.toFixed(0),
      pair("journal", 1),
      pair("state", 1),
    ];
    const isPast = large.cpu / small.cpu > MOST_RATIO || large.memory > MOST_MEGABYTES;
    print(`${name}: ${step}`, isPast ? [...cells, "past the bound"] : cells);
    if (isPast) process.exitCode = 1;
  }
}
