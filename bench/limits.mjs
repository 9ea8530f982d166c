// Tries each limit of docs/limits.md at it and past it, and exits with 1 on a crash, a slow refusal or a failure at a limit.
// Usage: node bench/limits.mjs [--heap MIB] [--only at|past] [NAME...]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { TRIALS } from "./limits/trials.mjs";

/** Of processor time, which other work on the machine does not change. */
const SLOWEST_REFUSAL_SECONDS = 10;
const TIMEOUT_MILLISECONDS = 900_000;

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const { values: options, positionals: names } = parseArgs({
  options: { heap: { type: "string", default: "2048" }, only: { type: "string" } },
  allowPositionals: true,
});

function run(folder, words) {
  const flags = [`--max-old-space-size=${options.heap}`, "--require", here("limits/usage.cjs")];
  const { status, signal, output } = spawnSync(process.execPath, [...flags, here("../dist/cairn.js"), ...words], {
    cwd: folder,
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: TIMEOUT_MILLISECONDS,
  });
  return { status: status ?? signal, errors: output[2].replace(/[\s│]+/g, " "), ...JSON.parse(output[3] || "{}") };
}

function faultOf({ refusal, isMistake, seconds: slowest = SLOWEST_REFUSAL_SECONDS }, { status, errors, seconds }) {
  if (status !== 0 && (status !== 1 || errors.includes("bug in cairn"))) return `crashed (${status})`;
  if (!refusal) return status === 0 ? undefined : "failed";
  if (status === 0) return "was not refused";
  if (!refusal.test(errors) || !(isMistake || errors.includes("limit"))) return "was refused in other words";
  return seconds > slowest ? "was refused slowly" : undefined;
}

/** Whether all went as it should. */
function attempt(name, side, trial) {
  const folder = mkdtempSync(join(tmpdir(), "cairn-limits-"));
  try {
    for (const [path, content] of Object.entries(trial.files())) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    trial.prepare?.(folder);
    return (trial.commands ?? ["plan"]).every((command) => {
      const result = run(folder, command.split(" "));
      const fault = faultOf(trial, result);
      const cells = [name, side, command.split(" ")[0], result.seconds?.toFixed(1), result.mebibytes];
      console.log(`| ${[...cells, fault ?? (trial.refusal ? "refused" : "works")].join(" | ")} |`);
      if (fault) console.error(result.errors.slice(0, 500));
      return !fault;
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const unknown = names.filter((name) => !Object.hasOwn(TRIALS, name));
if (unknown.length > 0) {
  console.error(`There is no trial ${unknown.join(", ")}. Choose from ${Object.keys(TRIALS).join(", ")}.`);
  process.exit(2);
}
console.log("| Trial | Side | Command | Processor s | Peak MiB | Result |\n| --- | --- | --- | --- | --- | --- |");
for (const name of names.length > 0 ? names : Object.keys(TRIALS)) {
  for (const [side, trial] of Object.entries(TRIALS[name]))
    if ((options.only ?? side) === side && !attempt(name, side, trial)) process.exitCode = 1;
}
