import { type ChildProcess, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { nativeBindingPath } from "../../../journal/database.js";
import { DiagnosticError, error } from "../../syntax/diagnostic.js";

/** A lock is taken by opening a file with SQLite and running this SQL, and lasts until that connection is closed. */
export interface LockClaim {
  readonly path: string;
  readonly options: { readonly readonly?: boolean; readonly timeout: number };
  readonly sql: string;
}

/** Asks the second process to open connection `number` for a claim, or without a claim to close it. */
interface KeeperRequest {
  readonly number: number;
  readonly claim?: LockClaim;
}

/** What SQLite said, if it refused. */
export interface ClaimResult {
  readonly code?: string;
  readonly message?: string;
}

const STANDARD_ERROR = 2;

/** The second process. It ignores a Ctrl-C, since cairn then still needs its locks, and ends as soon as cairn is gone. */
const PROGRAM = `
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
const end = () => process.kill(process.pid, "SIGKILL");
process.on("disconnect", end);
process.title = "cairn-locks";
const [, library, nativeBinding] = process.argv;
const connections = [];
process.on("message", ({ number, claim }) => {
  let answer = {};
  try {
    if (claim) (connections[number] = require(library)(claim.path, { ...claim.options, nativeBinding })).exec(claim.sql);
    else connections[number]?.close();
  } catch ({ code, message }) {
    answer = { code: code ?? "SQLITE_CANTOPEN", message };
  }
  process.send(answer, (failure) => failure && end());
});`;

/**
 * Holds file locks for this process in a small second one. The system drops all of a process's locks on a file when
 * that process closes any descriptor of the file, so a lock held here would not outlive a `file("terraform.tfstate")`.
 */
export class LockKeeper {
  /** Set if the second process has ended before `close`. */
  loss: DiagnosticError | undefined;
  #child: ChildProcess | undefined;
  /** Answers come in the order of the requests. */
  readonly #waiting: ((answer: ClaimResult | undefined) => void)[] = [];
  readonly #open = new Set<number>();
  #claims = 0;

  /** The connection stays open until it is released, whatever the answer. */
  async connect(claim: LockClaim): Promise<{ readonly answer: ClaimResult; release(): Promise<void> }> {
    const number = this.#claims++;
    this.#open.add(number);
    const answer = await this.#ask({ number, claim });
    if (!answer) throw this.loss;
    return { answer, release: () => this.#release(number) };
  }

  /** Resolves once every lock is free, the latest first. */
  async close(): Promise<void> {
    await Promise.all([...this.#open].reverse().map((number) => this.#release(number)));
    this.#child?.kill("SIGKILL");
  }

  async #release(number: number): Promise<void> {
    if (this.#open.delete(number)) await this.#ask({ number });
  }

  async #ask(request: KeeperRequest): Promise<ClaimResult | undefined> {
    if (this.loss) return undefined;
    this.#child ??= this.#start();
    const child = this.#child;
    // Only a request keeps this process alive, so that a command that can no longer end is still noticed.
    child.ref();
    const answer = await new Promise<ClaimResult | undefined>((resolve) => {
      this.#waiting.push(resolve);
      child.send?.(request, () => undefined);
    });
    if (this.#waiting.length === 0) child.unref();
    return answer;
  }

  #start(): ChildProcess {
    const library = createRequire(import.meta.url).resolve("better-sqlite3");
    const child = spawn(process.execPath, ["--eval", PROGRAM, library, nativeBindingPath()], {
      // The keeper outlives a killed cairn for a moment. It holds cairn's standard error open, and never writes there,
      // so that a caller who waits for the end of the output finds the locks free.
      stdio: ["ignore", "ignore", "ignore", "ipc", STANDARD_ERROR],
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    const lose = (reason: string): void => {
      const detail = `The process that holds cairn's file locks ${reason}. Nothing new was started after that. Run "cairn status".`;
      this.loss ??= new DiagnosticError([error("The lock has been lost", detail)]);
      for (const resolve of this.#waiting.splice(0)) resolve(undefined);
    };
    child.on("message", (answer: ClaimResult) => this.#waiting.shift()?.(answer));
    child.on("error", ({ message }) => lose(`has failed (${message})`));
    child.on("exit", (status, signal) => lose(`has ended (${signal ?? `status ${status}`})`));
    child.channel?.unref();
    return child;
  }
}
