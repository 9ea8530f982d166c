import { credentialLiteralsOf } from "../../config/credential-literals.js";
import type { Configuration, ConfigurationSnapshot, Variable } from "../../config/module.js";
import { type Replacement, type WithheldLiteral, withReplacements } from "../../config/withheld-literals.js";
import type { RunInputs } from "../../history/run-inputs.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, error, warning } from "../../syntax/diagnostic.js";
import { type Range, textOf } from "../../syntax/source.js";
import { groupBy } from "../../values/group-by.js";
import type { Host } from "../host.js";
import type { VariableOptions } from "../modules/variables.js";

export interface RestoredCredentials {
  readonly snapshot: ConfigurationSnapshot;
  readonly warnings: readonly Diagnostic[];
}

/** One way to write a value cannot stand everywhere that another can. */
const formOf = (range: Range): string =>
  range.file.name.endsWith(".json") ? "json" : textOf(range).startsWith("<<") ? "heredoc" : "plain";

/** The value as a string of either syntax. In JSON, a variable's default is no template. */
function written(value: string, { file, place }: WithheldLiteral): string {
  const quoted = JSON.stringify(value);
  return file.endsWith(".json") && /(^|\.)var\./.test(place) ? quoted : quoted.replace(/([$%])\{/g, "$1$1{");
}

async function askFor(
  wanted: Pick<Variable, "name" | "description" | "range">,
  { askVariable }: VariableOptions,
): Promise<string | undefined> {
  const flags = { sensitive: true, ephemeral: false, nullable: false, constant: false };
  return askVariable?.({ ...wanted, ...flags, extent: wanted.range, validations: [] }).catch((caught: unknown) => {
    // The advice for a variable that got no answer does not fit here.
    diagnosticsOf(caught);
    return undefined;
  });
}

/**
 * Puts the credentials that a run did not record back into its configuration, as is done for its secret variables: from
 * the same place in today's files, or else by asking.
 */
export async function withCredentials(
  { environment }: Host,
  run: string,
  { configuration: { snapshot }, withheldLiterals }: RunInputs,
  today: Configuration | undefined,
  options: VariableOptions,
): Promise<RestoredCredentials> {
  const present = groupBy(today ? credentialLiteralsOf(today) : [], ({ place }) => place);
  const recorded = groupBy(withheldLiterals, ({ place }) => place);
  const [replacements, sources, missing]: [Replacement[], string[], Diagnostic[]] = [[], [], []];
  const rangeOf = ({ file: name, start, end }: WithheldLiteral): Range => ({
    file: { name, text: snapshot.files[name] ?? "" },
    start,
    end,
  });
  for (const [index, literal] of withheldLiterals.entries()) {
    const { place } = literal;
    const [range, name] = [rangeOf(literal), `withheld_credential_${index + 1}`];
    const [then = [], now = []] = [recorded.get(place), present.get(place)];
    const match = then.length === now.length ? now[then.indexOf(literal)]?.expression.range : undefined;
    const given = environment[`TF_VAR_${name}`];
    if (given === undefined && match && formOf(match) === formOf(range)) {
      replacements.push({ ...literal, text: textOf(match) });
      sources.push(`${place}, from ${match.file.name}`);
      continue;
    }
    const description = `The journal does not hold ${place} as run ${run} had it.`;
    const value = given ?? (await askFor({ name, description, range }, options));
    if (given !== undefined) sources.push(`${place}, from TF_VAR_${name}`);
    const detail = `It is a connection's credential, so run ${run} did not record it, and today's files do not have it there. Give it with TF_VAR_${name}.`;
    if (value === undefined) missing.push(error(`The journal does not hold ${place}`, detail, range));
    else replacements.push({ ...literal, text: written(value, literal) });
  }
  if (missing.length > 0) throw new DiagnosticError(missing);
  const lead = `The journal does not hold these, so cairn cannot know whether run ${run} had the same:`;
  const detail = [lead, ...sources.map((line) => `  ${line}`)].join("\n");
  return {
    snapshot: withReplacements(snapshot, replacements),
    warnings: sources.length > 0 ? [warning("Some credentials have today's values", detail)] : [],
  };
}
