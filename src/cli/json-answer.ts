import { type Diagnostic, diagnosticsOf, hasErrors } from "../syntax/diagnostic.js";
import { stringifyJson } from "../values/json-text.js";
import { EXIT } from "./command.js";
import type { Context } from "./context.js";
import { diagnosticToJson } from "./render/diagnostic.js";

interface Answer {
  readonly members: object;
  readonly diagnostics?: readonly Diagnostic[];
}

/** Prints one JSON document that holds the command's diagnostics too. After an error it has the `empty` members. */
export async function answerInJson(context: Context, empty: object, find: () => Promise<Answer>): Promise<number> {
  const { members, diagnostics = [] } = await find().catch(
    (caught: unknown): Answer => ({ members: empty, diagnostics: diagnosticsOf(caught) }),
  );
  const document = { format_version: "1.0", ...members, diagnostics: diagnostics.map(diagnosticToJson) };
  context.stdout.line(stringifyJson(document, 2));
  return hasErrors(diagnostics) ? EXIT.failed : EXIT.done;
}
