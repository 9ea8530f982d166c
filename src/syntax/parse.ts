import { LimitError, metered } from "../values/meter.js";
import { readFileBody } from "./body-parser.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf } from "./diagnostic.js";
import { checkEncoding } from "./encoding.js";
import { readBareTemplate, readExpression } from "./expression-parser.js";
import { jsonBody } from "./json-body.js";
import { JsonParser } from "./json-parser.js";
import { NativeBody } from "./native-body.js";
import { refusal } from "./refusal.js";
import type { Range, SourceFile } from "./source.js";
import { placeOf } from "./source.js";
import { Tokens } from "./tokens.js";
import type { Body, Expression } from "./tree.js";

export interface ParsedFile {
  /** Where there are errors, what could be read in spite of them. */
  readonly body: Body;
  readonly diagnostics: readonly Diagnostic[];
}

/** A file whose name ends in `.json` is read in the JSON syntax. */
export function parseFile(file: SourceFile): ParsedFile {
  const diagnostics: Diagnostic[] = [];
  try {
    checkEncoding(file);
    const body = readBody(file, diagnostics);
    return { body, diagnostics };
  } catch (caught) {
    return { body: new NativeBody(new Map(), [], { file, start: 0, end: 0 }), diagnostics: diagnosticsOf(caught) };
  }
}

function readBody(file: SourceFile, diagnostics: Diagnostic[]): Body {
  const reader = file.name.endsWith(".json") ? new JsonParser(file) : new Tokens(file, "code");
  try {
    return metered(() =>
      reader instanceof Tokens ? readFileBody(reader, diagnostics) : jsonBody(reader.readDocument(), diagnostics),
    );
  } catch (caught) {
    if (!(caught instanceof LimitError)) throw caught;
    // A snippet of such a file would say nothing, and finding the secrets to mask in it would take long.
    const [summary, rule, wayOut] = caught.wording;
    throw new DiagnosticError([refusal([summary, rule, `It is reached at ${placeOf(reader.range)}. ${wayOut}`])]);
  }
}

export const parseExpression = (file: SourceFile): Expression => readWholeExpression(new Tokens(file, "code"));

/** Parses the content of the quoted string at `range` as an expression. */
export const parseQuotedExpression = (text: string, range: Range): Expression =>
  readWholeExpression(new Tokens(range.file, "code", text, range.start + 1));

function readWholeExpression(tokens: Tokens): Expression {
  tokens.open(false);
  const expression = readExpression(tokens);
  tokens.expect("end", "the end of the expression");
  return expression;
}

export function parseTemplate(file: SourceFile): Expression {
  const tokens = new Tokens(file, "template");
  tokens.advance();
  return readBareTemplate(tokens);
}
