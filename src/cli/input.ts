import { once } from "node:events";
import { type Readable, Writable } from "node:stream";
import type { BufferedOutput } from "./output.js";

export type InputStream = Readable & { readonly isTTY?: boolean };

export interface AskOptions {
  /** The answer is not echoed. */
  readonly secret?: boolean;
  readonly signal?: AbortSignal;
  /** Earlier answers, newest first, for the arrow keys. The answer is added. */
  readonly history?: string[];
  /** For the Tab key: the candidates, and the end of the line that they are to replace. */
  readonly completer?: (line: string) => [string[], string];
  /** Ctrl-C drops the line and gives the empty answer, instead of ending the input. */
  readonly survivesInterrupt?: boolean;
}

/** Lines from a person or a pipe. Standard input is not touched until the first question. */
export class LineInput {
  /** A question waits for its answer. */
  isAsking = false;
  /** The lines of a paste after its first, which wait for later prompts. */
  private readonly typedAhead: string[] = [];
  private pipedLines?: AsyncIterator<string, undefined>;

  constructor(
    private readonly open: () => InputStream,
    private readonly output: BufferedOutput,
  ) {}

  get stream(): InputStream {
    return this.open();
  }

  get isTerminal(): boolean {
    return this.stream.isTTY === true;
  }

  /** Gives undefined at the end of the input, and when interrupted. */
  async ask(prompt: string, question: AskOptions = {}): Promise<string | undefined> {
    if (question.signal?.aborted) return undefined;
    this.isAsking = true;
    try {
      return await this.read(prompt, question);
    } finally {
      this.isAsking = false;
    }
  }

  private async read(prompt: string, question: AskOptions): Promise<string | undefined> {
    if (this.isTerminal && question.secret) return this.askSecretly(prompt, question.signal);
    if (this.isTerminal && this.output.isTerminal) return this.askPerson(prompt, this.output.stream, question);
    this.output.write(prompt);
    void this.output.flush();
    const answer = await (this.isTerminal ? this.askPerson("", undefined, question) : this.readPiped(question));
    if (prompt) this.output.line();
    return answer;
  }

  private async askSecretly(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
    // The prompt shows only once the echo is off.
    const answer = await this.askPerson("", nowhere, { signal }, () => this.output.write(prompt));
    this.output.line();
    return answer;
  }

  private async askPerson(
    prompt: string,
    echo: Writable | undefined,
    { signal, history, completer, survivesInterrupt }: AskOptions,
    onReady?: () => void,
  ): Promise<string | undefined> {
    // Pasted lines go only to prompts with a history, such as the console's, so that a paste never approves a plan.
    const pasted = history && this.typedAhead.shift();
    if (pasted !== undefined) {
      this.output.line(prompt + pasted);
      return pasted;
    }
    const { createInterface } = await import("node:readline");
    const terminal = echo !== undefined;
    const reader = createInterface({ input: this.stream, output: echo, terminal, signal, history, completer });
    if (history) reader.on("line", (line) => this.typedAhead.push(line));
    onReady?.();
    const answer = await new Promise<string | undefined>((resolve) => {
      const interrupted = (): void => {
        if (survivesInterrupt) this.output.line("^C");
        resolve(survivesInterrupt ? "" : undefined);
      };
      reader.on("close", () => resolve(undefined)).on("SIGINT", interrupted);
      reader.question(prompt, resolve);
    });
    reader.close();
    return answer;
  }

  private async readPiped({ signal }: AskOptions): Promise<string | undefined> {
    const { createInterface } = await import("node:readline");
    this.pipedLines ??= createInterface({ input: this.stream, crlfDelay: Infinity })[Symbol.asyncIterator]();
    const line = this.pipedLines.next().then(({ value }) => value);
    if (!signal) return line;
    const answered = new AbortController();
    const aborted = once(signal, "abort", { signal: answered.signal }).then(() => undefined);
    return Promise.race([line, aborted]).finally(() => answered.abort());
  }
}
