import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { runCommandLine } from "../../src/cli/command-line.js";
import type { Environment } from "../../src/system/environment.js";

export interface Result {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams. */
  readonly output: string;
}

/** Runs the command line in the test's own process, which saves starting Node. No signal ever reaches the command. */
export async function runInProcess(
  words: readonly string[],
  { directory, environment, input }: { directory: string; environment: Environment; input: string },
): Promise<Result> {
  const text = { stdout: "", stderr: "", output: "" };
  const collecting = (name: "stdout" | "stderr") =>
    new Writable({
      write(chunk, _encoding, done) {
        text[name] += chunk;
        text.output += chunk;
        done();
      },
    });
  let current = realpathSync(directory);
  const status = await runCommandLine({
    argv: [process.execPath, "cairn", ...words],
    env: Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== undefined)),
    stdin: Readable.from([Buffer.from(input)], { objectMode: false }),
    stdout: collecting("stdout"),
    stderr: collecting("stderr"),
    cwd: () => current,
    chdir(next) {
      // With a slash at its end, the system refuses a path that is not a folder, as it does for a real chdir.
      current = realpathSync.native(`${resolve(current, next)}/`);
    },
    on() {},
  });
  return { ...text, status };
}
