import { evaluate } from "../../eval/evaluate.js";
import { toEncode } from "../../eval/functions/members.js";
import { type Diagnostic, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { parseExpression } from "../../syntax/parse.js";
import { withinLimits } from "../../syntax/refusal.js";
import type { Expression } from "../../syntax/tree.js";
import { type DisplayOptions, displayValue } from "../../values/display.js";
import type { Value } from "../../values/value.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { variableOptions } from "../options.js";
import { projectFor } from "../project.js";
import { plainText } from "../render/style.js";

const HELP = 'Type an expression to see its value. "exit" or Ctrl-D leaves.';

function hasOpenBracket(text: string): boolean {
  const code = text.replace(/"(?:\\.|[^"\\\n])*"|(?:#|\/\/).*/g, "");
  return code.replace(/[^([{]/g, "").length > code.replace(/[^)\]}]/g, "").length;
}

/** Each expression that is typed, which goes on over further lines while a bracket is open. */
async function* entries({ input }: Context): AsyncGenerator<string> {
  const history: string[] = [];
  const read = (prompt: string) => input.ask(input.isTerminal ? prompt : "", { history });
  for (let text = await read("> "); text !== undefined && text.trim() !== "exit"; text = await read("> ")) {
    while (hasOpenBracket(text)) {
      const more = await read("  ");
      if (more === undefined) break;
      text += `\n${more}`;
    }
    if (text.trim()) yield text;
  }
}

interface Answer {
  readonly text: string;
  readonly warnings?: readonly Diagnostic[];
}

/** Answers each entry at a terminal, and the last one from a pipe. */
async function converse(context: Context, answer: (text: string) => Promise<Answer>): Promise<number> {
  const respond = async (text: string): Promise<Answer> => (text.trim() === "help" ? { text: HELP } : answer(text));
  const say = async ({ text, warnings = [] }: Answer): Promise<void> => {
    await context.report(warnings, context.stderr);
    context.say(text);
  };
  let last: Answer = { text: "" };
  for await (const text of entries(context)) {
    if (context.input.isTerminal) await respond(text).then(say, (caught) => context.report(diagnosticsOf(caught)));
    else last = await respond(text);
  }
  await say(last);
  return 0;
}

const expressionIn = (text: string): Expression => parseExpression({ name: "<console-input>", text });

function resultText(expression: Expression, value: Value, options: DisplayOptions): string {
  const isType = expression.kind === "call" && expression.name === "type";
  const shown = withinLimits(
    () => toEncode(value),
    () => expression.range,
  );
  return plainText(isType && value.kind === "string" && !value.marks ? value.value : displayValue(shown, options));
}

async function atPresent(context: Context, args: Arguments): Promise<number> {
  if (args.has("show-sensitive"))
    fail("-show-sensitive needs -at", "To see a secret of the present, call nonsensitive().");
  const project = await projectFor(context, args);
  // A pipe holds expressions, not the values of variables.
  context.mayAsk &&= context.input.isTerminal;
  return project.evaluating({ ...variableOptions(context, args), scope: args.text("scope") }, (inScope) =>
    converse(context, async (text) => {
      const expression = expressionIn(text);
      return { text: resultText(expression, await inScope((scope) => evaluate(expression, scope)), {}) };
    }),
  );
}

async function inThePast(context: Context, args: Arguments, moment: string): Promise<number> {
  const given = ["var", "var-file"].find((name) => args.has(name));
  if (given) fail(`-${given} cannot be used with -at`, "A past moment has the variables that were recorded then.");
  const [{ consoleAt }, { gapsWarning, gapText }, { withHistory }] = await Promise.all([
    import("../../debugger/past-console.js"),
    import("../../debugger/gaps.js"),
    import("../../history/history.js"),
  ]);
  const { directory, environment } = context;
  const options = { directory, environment, scope: args.text("scope"), showSensitive: args.enabled("show-sensitive") };
  return withHistory(await projectFor(context, args), async (history) => {
    const past = await consoleAt(history, moment, options);
    context.stderr.line(`As of seq ${past.seq}, with the configuration and the variables of run ${past.run}.`);
    void context.stderr.flush();
    await context.report(past.warnings, context.stderr);
    return converse(context, async (text) => {
      const { value, gaps } = await past.evaluate(text);
      const unknownText = gaps.length > 0 ? "(not in the journal)" : "(not known at that moment)";
      return { text: resultText(expressionIn(text), value, { unknownText }), warnings: gapsWarning(gaps.map(gapText)) };
    });
  });
}

export const evaluateLines: CommandHandler = (context, args) => {
  const moment = args.text("at");
  return moment === undefined ? atPresent(context, args) : inThePast(context, args, moment);
};
