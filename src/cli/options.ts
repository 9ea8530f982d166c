import type { Variable } from "../config/module.js";
import type { VariableArgument } from "../config/variable-sources.js";
import type { RunOptions } from "../engine/api.js";
import type { VariableOptions } from "../engine/modules/variables.js";
import type { PlanMode, PlanSettings } from "../plan/plan.js";
import { fail } from "../syntax/diagnostic.js";
import type { Arguments } from "./arguments.js";
import type { Context } from "./context.js";
import { plainText } from "./render/style.js";

export function variableArguments(args: Arguments): VariableArgument[] {
  return args.given
    .filter(({ name }) => name === "var" || name === "var-file")
    .map(({ name, value = "" }) => ({ kind: name === "var" ? "value" : "file", text: value }));
}

export function variableOptions(context: Context, args: Arguments, signal?: AbortSignal): VariableOptions {
  return {
    variableArguments: variableArguments(args),
    askVariable: context.mayAsk ? (variable) => askVariable(context, variable, signal) : undefined,
  };
}

async function askVariable(context: Context, variable: Variable, signal?: AbortSignal): Promise<string> {
  const { name, description, range } = variable;
  context.stdout.line(context.style.bold(`var.${name}`));
  if (description) context.stdout.line(`${plainText(description).trimEnd().replace(/^/gm, "  ")}\n\n`);
  const secret = variable.sensitive || variable.ephemeral;
  const answer = await context.input.ask("  Enter a value: ", { secret, signal });
  context.stdout.line();
  return answer ?? fail(`No value for var.${name}`, `Give it with -var, -var-file or TF_VAR_${name}.`, range);
}

export function lockOptions(args: Arguments): { lock: boolean; lockTimeoutMilliseconds: number } {
  return {
    lock: !args.has("lock") || args.enabled("lock"),
    lockTimeoutMilliseconds: args.milliseconds("lock-timeout") ?? 0,
  };
}

function noteOf(text: string): [key: string, value: string] {
  const [, key, value = ""] = /^([^=\s]+)=(.*)$/s.exec(text) ?? [];
  return key ? [key, value] : fail("Invalid value for -note", "Write it as -note=KEY=VALUE, with no space in the key.");
}

export const notesIn = (args: Arguments): RunOptions["notes"] =>
  args.has("note") ? Object.fromEntries(args.texts("note").map(noteOf)) : undefined;

/** The options of a command that takes the lock. After this call a signal stops the run, and no longer kills cairn. */
export function runOptions(context: Context, args: Arguments): RunOptions {
  const interruption = context.trapSignals();
  return {
    ...interruption,
    ...variableOptions(context, args, interruption.signal),
    ...lockOptions(args),
    notes: notesIn(args),
    onLockWait: (notice) => context.say(plainText(notice)),
    keep: (["file", "journal"] as const).find((side) => side === args.text("keep")),
    parallelism: args.text("parallelism") === "auto" ? "auto" : args.wholeNumber("parallelism", 1),
    look: !args.has("look") || args.enabled("look"),
    lookTimeoutMilliseconds: args.milliseconds("look-timeout"),
    lookAgainMilliseconds: args.milliseconds("look-again"),
  };
}

function modeOf(args: Arguments): PlanMode {
  if (!args.enabled("destroy")) return args.enabled("refresh-only") ? "refresh-only" : "normal";
  if (args.enabled("refresh-only")) fail("Conflicting options", "Give -destroy or -refresh-only, not both.");
  return "destroy";
}

export function planSettings(args: Arguments, mode: PlanMode = modeOf(args)): PlanSettings {
  const unlessOff = (name: string): boolean => !args.has(name) || args.enabled(name);
  const [invoke, second] = args.texts("invoke");
  if (second !== undefined) fail("Invalid arguments", "Only one action can be invoked at a time.");
  return {
    mode,
    invoke,
    targets: args.texts("target"),
    excludes: args.texts("exclude"),
    replace: args.texts("replace"),
    refresh: unlessOff("refresh"),
    minimalRefresh: args.enabled("minimal-refresh"),
    defer: unlessOff("defer") && unlessOff("allow-deferral"),
    cascade: unlessOff("cascade"),
  };
}
