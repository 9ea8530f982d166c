import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, vi } from "vitest";
import { Workspace } from "../kit/lib/workspace.mjs";
import { type Result, runInProcess } from "./in-process.js";

export interface Started {
  readonly child: ChildProcessWithoutNullStreams;
  readonly result: Promise<Result>;
  /** Resolves once the output matches. */
  printed(pattern: RegExp): Promise<void>;
}

export interface Invocation {
  /** By default standard input is empty. With null it stays open. */
  readonly input?: string | null;
  readonly environment?: Record<string, string | undefined>;
  /** A command that runs cairn, such as `["prlimit", "--fsize=0"]`. */
  readonly under?: readonly string[];
}

const PATIENCE = { timeout: 60_000, interval: 10 };

const split = (words: string | string[]) => (typeof words === "string" ? words.split(" ").filter(Boolean) : words);

export function cairnPath(): string {
  if (inject("buildFailure")) throw new Error(inject("buildFailure"));
  return join(inject("packageDirectory"), "dist", "cairn.js");
}

/** A scratch folder with its own simulated cloud, removed when the test ends. Words are split at spaces. */
export class Folder extends Workspace {
  constructor(files: Record<string, string> = {}) {
    super(files);
    delete this.env.TF_INPUT;
    delete this.env.TF_IN_AUTOMATION;
    onTestFinished(() => this.remove());
  }

  /** Starts the built command in a process of its own. */
  start(words: string | string[], { input = "", environment, under = [] }: Invocation = {}): Started {
    const env = { ...this.env, ...environment };
    const [program, ...rest] = [...under, process.execPath, cairnPath(), ...split(words)];
    const child = spawn(program, rest, { cwd: this.dir, env, detached: true });
    const text = { stdout: "", stderr: "", output: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (data) => {
        text[name] += data;
        text.output += data;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    onTestFinished(() => void child.kill("SIGKILL"));
    return {
      child,
      result: new Promise((resolve) => child.on("close", (status) => resolve({ ...text, status }))),
      printed: (pattern) => vi.waitFor(() => expect(text.output).toMatch(pattern), PATIENCE),
    };
  }

  /** Runs a command to its end: in this process, unless the invocation says how a process is to be started. */
  run(words: string | string[], invocation: Invocation = {}): Promise<Result> {
    const { input = "", under } = invocation;
    const environment = { ...this.env, ...invocation.environment };
    if (under || environment.NODE_OPTIONS || input === null) return this.start(words, invocation).result;
    return runInProcess(split(words), { directory: this.dir, environment, input });
  }

  /** Runs a command that must succeed, and gives its standard output. */
  async succeed(words: string | string[], invocation?: Invocation): Promise<string> {
    const { status, stdout, output } = await this.run(words, invocation);
    expect(status, output).toBe(0);
    return stdout;
  }

  /** Installs the sim provider. */
  async initialise(): Promise<this> {
    await this.succeed(["init", `-plugin-dir=${this.mirrors[0]}`]);
    return this;
  }

  /** Starts a command, and resolves once the sim provider holds a call of it such as "create db". */
  async holdAt(
    call: string,
    moment: "before" | "after",
    words: string,
    invocation?: Invocation,
  ): Promise<Started & { release(): void }> {
    const marker = this.cloud.path("trapped");
    this.cloud.faults = { [call]: moment };
    const started = this.start(words, invocation);
    await vi.waitFor(() => expect(existsSync(marker)).toBe(true), PATIENCE);
    const release = () => {
      this.cloud.faults = {};
      rmSync(marker);
    };
    return { ...started, release };
  }

  /** Kills a command and its providers in the middle of that call. */
  async crashAt(call: string, moment: "before" | "after", words: string): Promise<void> {
    const held = await this.holdAt(call, moment, words);
    this.powerOff(held.child);
    await held.result;
    held.release();
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  /** The paths of all the files in the folder and below it. */
  files(): string[] {
    const names = readdirSync(this.dir, { recursive: true, encoding: "utf8" });
    return names.filter((name) => statSync(this.path(name)).isFile()).sort();
  }

  /** The ids of the objects in the simulated cloud. */
  objects(): string[] {
    return this.cloud.all().map(({ id }) => id);
  }
}

/**
 * A folder whose every command is the built one in its own process. It is for tests of the process, and of
 * what only the build has: the page of `cairn ui`, and the thread of the s3 and pg backends.
 */
export class ProcessFolder extends Folder {
  override run(words: string | string[], invocation?: Invocation): Promise<Result> {
    return this.start(words, invocation).result;
  }
}

export const jsonLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
