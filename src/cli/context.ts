import { resolve } from "node:path";
import { systemClock } from "../../journal/clock.js";
import type { Encryption } from "../../journal/encryption.js";
import type { BackendHost } from "../backends/definition.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";
import { logSettings } from "../system/log-settings.js";
import { type InputStream, LineInput } from "./input.js";
import type { MessageStream } from "./message-stream.js";
import { BufferedOutput, type OutputStream } from "./output.js";
import { type Program, takeProgram, withInitAdviceFor } from "./program.js";
import { createStyle, type Style } from "./render/style.js";
import { type Interruption, Signals } from "./signals.js";

/** What the command line needs of its process. */
export interface CliProcess {
  readonly argv: readonly string[];
  readonly env: Environment;
  readonly stdin: InputStream;
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
  cwd(): string;
  chdir(directory: string): void;
  on(event: NodeJS.Signals | "uncaughtException" | "beforeExit", listener: (cause: unknown) => void): unknown;
}

/** The surroundings of one command. Its settings are filled in as the command line is read. */
export class Context {
  readonly stdout: BufferedOutput;
  readonly stderr: BufferedOutput;
  readonly input: LineInput;
  readonly signals: Signals;
  readonly program: Program;
  readonly environment: Environment;
  readonly originalDirectory: string;
  /** The command line as the journal records it, without secrets. */
  command = "";
  style: Style;
  compactWarnings = false;
  /** False under `-input=false`, `TF_INPUT=0` and a stream of messages. */
  mayAsk: boolean;
  /** Present where the command prints a stream of JSON messages. */
  messages?: MessageStream;
  /** The nodes whose writes the journal shows as begun and not ended. If the command ends now, they are in doubt. */
  readonly openWrites = new Set<string>();

  constructor(
    readonly host: CliProcess,
    readonly encryption: Encryption,
  ) {
    this.stdout = new BufferedOutput(host.stdout);
    this.stderr = new BufferedOutput(host.stderr);
    this.input = new LineInput(() => host.stdin, this.stdout);
    this.signals = new Signals(host);
    this.program = takeProgram(host.argv, host.env);
    this.environment = host.env;
    this.originalDirectory = host.cwd();
    this.style = createStyle(this.stdout.isTerminal && !host.env.NO_COLOR && host.env.TERM !== "dumb");
    this.mayAsk = !/^(0|f|false)$/i.test(host.env.TF_INPUT ?? "");
  }

  get directory(): string {
    return this.host.cwd();
  }

  get dataDirectory(): string {
    return resolve(this.directory, this.environment.TF_DATA_DIR || ".terraform");
  }

  get backendHost(): BackendHost {
    const { directory, dataDirectory, environment, encryption } = this;
    return { directory, dataDirectory, environment, encryption, clock: systemClock };
  }

  /** Whether `TF_LOG_CORE` or `TF_LOG` asks for cairn's own log. */
  get isTracing(): boolean {
    return logSettings(this.environment, "CORE").level !== "off";
  }

  /** In automation, hints about the next command to type are left out. */
  get inAutomation(): boolean {
    return Boolean(this.environment.TF_IN_AUTOMATION);
  }

  /** After this call a signal stops the command, and no longer kills cairn. */
  trapSignals(): Interruption {
    return this.signals.trap();
  }

  /** Prints a line for people: as it is, or as a "log" message of the stream. */
  say(text: string): void {
    if (this.messages) this.messages.send("log", text.trim());
    else this.stdout.line(text);
  }

  /** Only the exact answer "yes" approves. As in Terraform, the answer may come from a pipe, whatever `-input` says. */
  async confirm(question: string, signal?: AbortSignal, input = this.input): Promise<boolean> {
    this.stdout.line(`\n${this.style.bold(question)}\n  Only 'yes' will be accepted.\n\n`);
    const answer = await input.ask("  Enter a value: ", { signal });
    this.stdout.line();
    return answer?.trim() === "yes";
  }

  /** Prints diagnostics for people, or sends them as messages of the stream. */
  async report(diagnostics: readonly Diagnostic[], warningsTo?: BufferedOutput): Promise<void> {
    if (this.messages) {
      for (const diagnostic of diagnostics) this.messages.diagnostic(withInitAdviceFor(this.program, diagnostic));
      return;
    }
    if (diagnostics.length === 0) return;
    const { printDiagnostics } = await import("./print-diagnostics.js");
    printDiagnostics(diagnostics, this, warningsTo);
  }
}
