import { once } from "node:events";
import { resolve } from "node:path";
import { fail } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";
import { boolType, listType, mapType, stringType } from "../values/type.js";
import { deepMarks, type Value } from "../values/value.js";
import { blockSchema } from "./block-schema.js";
import { describeExit, OWN_GROUP, onExit, signalGroup, within } from "./child-process.js";
import type { BlockSchema } from "./schema.js";
import { attributeOf, keyedMembers } from "./shape.js";

export const localExecSchema: BlockSchema = blockSchema([
  ["command", { type: stringType, required: true }],
  ["interpreter", { type: listType(stringType), optional: true }],
  ["working_dir", { type: stringType, optional: true }],
  ["environment", { type: mapType(stringType), optional: true }],
  ["quiet", { type: boolType, optional: true }],
]);

export interface LocalExecOptions {
  readonly directory: string;
  readonly environment: Environment;
  readonly signal?: AbortSignal;
  onLine(line: string): void;
  onStart?(pid: number): void;
}

/** An environment variable that a command and all its children inherit, by which they are found after a crash. */
export const MARK_VARIABLE = "CAIRN_PROVISIONER_ID";

const SUMMARY = "The local-exec provisioner failed";
const SHELL = process.platform === "win32" ? ["cmd", "/C"] : ["/bin/sh", "-c"];
const TAIL_CHARACTERS = 8192;
const ABORT_GRACE_MILLISECONDS = 2000;
/** A command may leave something running in the background, which holds its output open. */
const OUTPUT_GRACE_MILLISECONDS = 200;

const stringsIn = (collection: Value): [string, string][] =>
  keyedMembers(collection).flatMap(([key, member]) => (member.kind === "string" ? [[String(key), member.value]] : []));

/** Runs the command. If the settings carry any mark, neither the command nor its output is shown anywhere. */
export async function runLocalExec(settings: Value, options: LocalExecOptions): Promise<void> {
  const [command, quiet, folder] = ["command", "quiet", "working_dir"].map((name) => attributeOf(settings, name));
  if (command?.kind !== "string" || command.value === "") fail(SUMMARY, 'Its "command" must not be null or empty.');
  const interpreter = stringsIn(attributeOf(settings, "interpreter")).map(([, word]) => word);
  const words = [...(interpreter.length > 0 ? interpreter : SHELL), command.value];

  const isSecret = deepMarks(settings) !== 0;
  if (isSecret) options.onLine("(output hidden, because the settings hold a sensitive or ephemeral value)");
  else if (quiet?.kind === "bool" && quiet.value) options.onLine("Executing: (command hidden by quiet = true)");
  else options.onLine(`Executing: [${words.map((word) => JSON.stringify(word)).join(" ")}]`);

  let tail = "";
  const failure = await execute(words, {
    directory: resolve(options.directory, folder?.kind === "string" ? folder.value : "."),
    environment: { ...options.environment, ...Object.fromEntries(stringsIn(attributeOf(settings, "environment"))) },
    signal: options.signal,
    onStart: options.onStart,
    onLine(line) {
      if (isSecret) return;
      tail = `${tail}\n${line}`.slice(-TAIL_CHARACTERS);
      options.onLine(line);
    },
  });
  if (failure) fail(SUMMARY, `The command ${failure}.${tail && ` Its output ended with:\n${tail}`}`);
}

/** Says how the command failed, if it did, in words that repeat none of its settings. */
async function execute(
  [program = "", ...rest]: readonly string[],
  options: LocalExecOptions,
): Promise<string | undefined> {
  const [{ spawn }, { createInterface }] = await Promise.all([import("node:child_process"), import("node:readline")]);
  const { directory: cwd, environment: env, signal } = options;
  if (signal?.aborted) return "was not started, because the run was interrupted";
  let child: ReturnType<typeof spawn>;
  try {
    child = spawn(program, rest, { ...OWN_GROUP, cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    await once(child, "spawn");
  } catch (caught) {
    const { code } = caught as NodeJS.ErrnoException;
    return `could not be started (${code}). Check that its interpreter and its working_dir exist`;
  }
  if (child.pid !== undefined) options.onStart?.(child.pid);
  const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
  for (const input of streams) createInterface({ input, crlfDelay: Infinity }).on("line", options.onLine);
  const exited = once(child, "exit");
  const closed = once(child, "close");

  const abort = async (): Promise<void> => {
    signalGroup(child, "SIGTERM");
    await within(ABORT_GRACE_MILLISECONDS, closed);
    signalGroup(child, "SIGKILL");
  };
  const forget = onExit(() => signalGroup(child, "SIGKILL"));
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) void abort();
  await exited;
  signal?.removeEventListener("abort", abort);
  forget();
  await within(OUTPUT_GRACE_MILLISECONDS, closed);
  for (const stream of streams) stream.destroy();

  if (signal?.aborted) return "was interrupted";
  return child.exitCode === 0 ? undefined : describeExit(child.exitCode, child.signalCode);
}
