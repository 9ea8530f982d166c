import { evaluate } from "../../eval/evaluate.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import { parseExpression } from "../../syntax/parse.js";
import { displayValue } from "../../values/display.js";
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

export const evaluateLines: CommandHandler = async (context, args) => {
  const project = await projectFor(context, args);
  const interactive = context.input.isTerminal;
  // A pipe holds expressions, not the values of variables.
  context.mayAsk &&= interactive;
  return project.evaluating(variableOptions(context, args), async (inScope) => {
    const answer = async (text: string): Promise<string> => {
      if (text.trim() === "help") return HELP;
      const expression = parseExpression({ name: "<console-input>", text });
      const value = await inScope((scope) => evaluate(expression, scope));
      const isType = expression.kind === "call" && expression.name === "type";
      return plainText(isType && value.kind === "string" && !value.marks ? value.value : displayValue(value));
    };
    let last = "";
    for await (const text of entries(context)) {
      if (interactive)
        await answer(text).then(context.say.bind(context), (caught) => context.report(diagnosticsOf(caught)));
      else last = await answer(text);
    }
    context.say(last);
    return 0;
  });
};
