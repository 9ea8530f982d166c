import { PassThrough, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { runCommandLine } from "../../src/cli/command-line.js";
import type { Folder } from "../support/cli.js";

/** Runs a command as if at a terminal, and types one answer at each prompt. After the last, the input ends. */
export async function atTerminal(folder: Folder, words: string, answers: string[]) {
  const stdin = Object.assign(new PassThrough(), { isTTY: true });
  const left = [...answers];
  let output = "";
  const screen = new Writable({
    write(chunk, _encoding, done) {
      output += chunk;
      if (/Enter a (choice|value)/.test(String(chunk)))
        setImmediate(() => (left.length > 0 ? stdin.write(`${left.shift()}\n`) : stdin.end()));
      done();
    },
  });
  const stdout = Object.assign(screen, { isTTY: true, columns: 200 });
  const status = await runCommandLine({
    argv: [process.execPath, "cairn", ...words.split(" ")],
    env: { ...folder.env, NO_COLOR: "1" },
    stdin,
    stdout,
    stderr: stdout,
    cwd: () => folder.dir,
    chdir() {},
    on() {},
  });
  return { status, output: stripVTControlCharacters(output) };
}
