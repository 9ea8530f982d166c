import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../src/index.js";
import { processStartTime } from "../../src/providers/plugin/process-identity.js";
import { APPLY } from "../faults/project.js";
import { ProcessFolder } from "../support/cli.js";

const onLinux = test.runIf(process.platform === "linux");

/** The first run of `script` leaves its processes' ids in "pids". A later one writes down those that still run. */
function withScript(script: string, before = "true") {
  const folder = new ProcessFolder({
    "first.sh": script,
    "run.sh": `if [ ! -e pids ]; then . ./first.sh; fi
for pid in $(cat pids); do grep -s State /proc/$pid/status | grep -v zombie; done > beside; true`,
    "main.tf": `resource "terraform_data" "a" {
  provisioner "local-exec" { command = "${before}" }
  provisioner "local-exec" { command = ". ./run.sh" }
}`,
  });
  const running = (name = "pids") =>
    (existsSync(folder.path(name)) ? readFileSync(folder.path(name), "utf8").split(/\s+/) : [])
      .map(Number)
      .filter((pid) => processStartTime(pid) !== undefined);
  onTestFinished(() => {
    for (const pid of [...running(), ...running("server")]) process.kill(pid, "SIGKILL");
  });
  return { folder, running };
}

/** Its very first act is to kill cairn, which so has no time to record a process id. */
const KILLS_AT_ONCE = `kill -9 $PPID
exec >/dev/null 2>&1
sleep 600 & a=$!
setsid sleep 600 & b=$!
env -i sleep 600 & c=$!
echo $$ $a $b $c > pids
wait`;

onLinux.each(["resume -auto-approve -in-doubt=retry", "resolve -retry terraform_data.a"])(
  "a command that outlives cairn is ended with its children by %s",
  async (command) => {
    const { folder, running } = withScript(KILLS_AT_ONCE, "sleep 600 >/dev/null 2>&1 & echo $! > server");
    await folder.run(APPLY);
    await expect.poll(running, { timeout: 60_000 }).toHaveLength(4);
    expect(JSON.parse(await folder.succeed("status -json")).orphans.map(({ pid }) => pid)).toEqual(
      expect.arrayContaining(running()),
    );
    await folder.succeed(command);
    expect(running()).toEqual([]);
    await folder.succeed(APPLY);
    expect(folder.read("beside")).toBe("");
    expect(running("server"), "what a finished provisioner has left running stays").toHaveLength(1);
  },
);

onLinux("one that ignores SIGTERM and has cleared its environment is ended by a plain apply", async () => {
  const { folder, running } = withScript(`trap "" TERM; echo $$ > pids; exec env -i sleep 600`);
  const { child, result } = folder.start(APPLY);
  await expect.poll(running, { timeout: 60_000 }).toHaveLength(1);
  const leaderOf = async () => {
    const { doubts } = await openProject({ directory: folder.dir, environment: folder.env }).state();
    return doubts.get("terraform_data.a")?.command?.leader?.pid;
  };
  await expect.poll(leaderOf, { timeout: 60_000 }).toBe(running()[0]);
  child.kill("SIGKILL");
  await result;
  expect([(await folder.run(APPLY)).status, running()]).toEqual([3, []]);
});
