import { DebugClient } from "@vscode/debugadapter-testsupport";
import type { Folder, Invocation } from "../support/cli.js";

export const THREAD = { threadId: 1 };

/** The library's own start cannot pass arguments, so this one talks to a process that the test has started. */
export class Editor extends DebugClient {
  readonly adapter;
  output = "";

  constructor(
    private readonly folder: Folder,
    invocation?: Invocation,
  ) {
    super("", "", "cairn");
    this.defaultTimeout = 60_000;
    this.adapter = folder.start("debug -dap", { ...invocation, input: null });
    const { stdout, stdin } = this.adapter.child;
    this.connect(
      stdout.compose(async function* (texts) {
        for await (const text of texts) yield Buffer.from(text);
      }),
      stdin,
    );
    this.on("output", ({ body }) => {
      this.output += body.output;
    });
  }

  async open(launch) {
    await this.initializeRequest();
    await Promise.all([this.event("initialized"), this.launchRequest(launch)]);
    return this;
  }

  event(name: string) {
    return new Promise<Record<string, unknown>>((resolve) => this.once(name, ({ body }) => resolve(body)));
  }

  async ask(command: string, request = {}) {
    return (await this.send(command, request)).body;
  }

  /** Makes the request, and gives the event that it leads to. */
  async until(name: string, command: string) {
    return (await Promise.all([this.event(name), this.ask(command, THREAD)]))[0];
  }

  async breakAt(file: string, ...breakpoints) {
    return (await this.ask("setBreakpoints", { source: { path: this.folder.path(file) }, breakpoints })).breakpoints;
  }

  async print(expression: string, frameId = 1) {
    return (await this.ask("evaluate", { expression, frameId, context: "repl" })).result;
  }

  /** Every scope of a frame, opened to the leaves. */
  async scopes(frameId = 1) {
    const opened = async (entries) => {
      const pairs = entries.map(async ({ name, value, variablesReference }) => [
        name,
        variablesReference ? await opened((await this.ask("variables", { variablesReference })).variables) : value,
      ]);
      return Object.fromEntries(await Promise.all(pairs));
    };
    return opened((await this.ask("scopes", { frameId })).scopes);
  }
}
