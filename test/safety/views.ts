import { readdirSync } from "node:fs";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import Database from "better-sqlite3";
import { type Folder, jsonLines } from "../support/cli.js";
import { serve } from "../ui/served.js";

/** What each view printed, by its name. */
export type Views = Record<string, string>;

/** The lines of the views that hold a secret. */
export const leaksIn = (views: Views, secret: RegExp): string[] =>
  Object.entries(views).flatMap(([name, text]) =>
    text.split("\n").flatMap((line) => {
      const at = line.search(secret);
      return at < 0 ? [] : `${name}: ${line.slice(Math.max(0, at - 80), at + 60)}`;
    }),
  );

/** The `data` of every event. */
export function rowsOf(folder: Folder): string {
  const names = readdirSync(folder.dir, { recursive: true, encoding: "utf8" });
  const path = names.find((name) => /(journal|\.db|\.sqlite)$/.test(name) && folder.files().includes(name)) ?? "";
  const database = new Database(folder.path(path), { readonly: true });
  try {
    return database.prepare("SELECT data FROM log WHERE data IS NOT NULL").pluck().all().join("\n");
  } finally {
    database.close();
  }
}

export const runsOf = async (folder: Folder) => jsonLines(await folder.succeed("runs -json"));

/** Every answer of the page about these runs, at the start and the end of each. */
export async function pageViews(folder: Folder, runs, addresses: readonly string[]): Promise<Views> {
  const page = await serve(folder);
  const views: Views = {};
  const ask = async (path: string, parameters = {}) => {
    views[`page ${path} ${JSON.stringify(parameters)}`] = JSON.stringify(await page.ask(path, parameters));
  };
  await ask("runs");
  for (const { id: run, first_seq, last_seq } of runs) {
    await ask("run", { run, after: 0 });
    for (const seq of [first_seq, last_seq]) {
      await ask("state", { run, seq });
      for (const node of addresses) await ask("node", { run, seq, node });
    }
  }
  page.child.kill("SIGINT");
  await page.result;
  return views;
}

/** Steps through a recorded run, and at each stop shows the source, the change and these expressions. */
export async function debuggerView(folder: Folder, run: string, expressions: readonly string[], steps: number) {
  const look = ["where", "diff", ...expressions.map((it) => `print ${it}`)];
  const input = Array.from({ length: steps }, () => ["step", ...look].join("\n")).join("\n");
  const child = folder.start(`debug -run=${run}`, { input: `${input}\n` });
  return (await child.result).output;
}

/** The same through an editor, which also asks for the text of each file. */
export async function editorView(folder: Folder, run: string, steps: number): Promise<string> {
  const adapter = folder.start("debug -dap", { input: null });
  const client = new (class extends DebugClient {
    constructor() {
      super("", "", "cairn");
      this.defaultTimeout = 60_000;
      const bytes = adapter.child.stdout.compose(async function* (texts) {
        for await (const text of texts) yield Buffer.from(text);
      });
      this.connect(bytes, adapter.child.stdin);
    }
  })();
  const ask = async (command: string, request = {}) => (await client.send(command, request)).body;
  const until = (event: string, request: Promise<unknown>) => Promise.all([client.waitForEvent(event), request]);
  const open = async (entries) => {
    for (const { variablesReference } of entries)
      if (variablesReference) await open((await ask("variables", { variablesReference })).variables);
  };
  await client.initializeRequest();
  await until("initialized", client.launchRequest({ run } as never));
  await until("stopped", ask("configurationDone"));
  for (let step = 0; step < steps; step++) {
    await until("stopped", ask("next", { threadId: 1 }));
    await open((await ask("scopes", { frameId: 1 })).scopes);
  }
  for (const sourceReference of [1, 2, 3]) await ask("source", { sourceReference }).catch(() => {});
  await ask("disconnect");
  adapter.child.stdin.end();
  return (await adapter.result).output.replaceAll("Content-Length", "\n");
}

/** What each command prints on both streams. */
export async function commandViews(folder: Folder, commands: readonly string[]): Promise<Views> {
  const views: Views = {};
  for (const command of commands) views[command] = (await folder.run(command, { input: "no\n" })).output;
  return views;
}
