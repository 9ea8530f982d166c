import { formatInstance } from "../../config/address-text.js";
import { sortedObjects } from "../../plan/json/state.js";
import { objectValueOf, type Schemas, schemaOf } from "../../plan/object-value.js";
import type { StoredObject } from "../../state/object.js";
import { unmarkedSecretsIn } from "../../state/object-secrets.js";
import type { State, StoredOutput } from "../../state/state.js";
import { displayValue } from "../../values/display.js";
import { toJsonData } from "../../values/json.js";
import { markPaths } from "../../values/marks.js";
import { SecretTexts } from "../../values/secret-texts.js";
import { compareKeys } from "../../values/text.js";
import { typeToJson } from "../../values/type-text.js";
import { SENSITIVE } from "../../values/value.js";
import { resourceLines } from "./block-difference.js";
import { headerOf, joinLines } from "./change.js";
import { diffContext, indent } from "./diff-context.js";
import { plainLine, plainText, type Style } from "./style.js";

/** What `show` prints. */
export function renderState(state: State, schemas: Schemas, style: Style): string {
  const secrets = unmarkedSecretsIn(state);
  const paragraphs = sortedObjects(state).map((object) => renderObject(object, schemas, style, secrets));
  const outputs = new Map([...state.outputs].map(([name, it]) => [name, { ...it, value: secrets.mark(it.value) }]));
  if (outputs.size > 0) paragraphs.push(`${style.bold("Outputs:")}\n`, renderOutputs(outputs, style));
  return paragraphs.join("\n") || "The state is empty.\n";
}

/** What `state show` prints. `secrets` are the texts to mask although they carry no sensitive mark. */
export function renderObject(
  object: StoredObject,
  schemas: Schemas,
  style: Style,
  secrets = new SecretTexts(),
): string {
  const schema = schemaOf(object, schemas);
  const value = secrets.mark(markPaths(objectValueOf(object, schema), object.secretPaths ?? [], SENSITIVE));
  const context = diffContext(style, { showUnchanged: true, publicWords: secrets.publicWords });
  const status = object.deposed ? ` (deposed object ${object.deposed})` : object.tainted ? " (tainted)" : "";
  return joinLines([
    style.bold(plainLine(`# ${formatInstance(object.address)}:${status}`)),
    `${headerOf(object.address)} {`,
    ...indent(resourceLines({ before: value, after: value }, schema?.block, context), "  "),
    "}",
  ]);
}

/** What `output` prints, and an apply at its end. */
export function renderOutputs(outputs: ReadonlyMap<string, StoredOutput>, style: Style): string {
  const sorted = [...outputs].sort(([a], [b]) => compareKeys(a, b));
  return joinLines(
    sorted.map(
      ([name, { value, sensitive }]) =>
        `${plainLine(name)} = ${sensitive ? style.dim("<sensitive>") : plainText(displayValue(value))}`,
    ),
  );
}

/** The outputs as `output -json` and the stream of messages give them, for `stringifyJson`. */
export function outputsToJson(outputs: ReadonlyMap<string, StoredOutput>, withSensitive: boolean): Map<string, object> {
  return new Map(
    [...outputs]
      .sort(([a], [b]) => compareKeys(a, b))
      .map(([name, { value, sensitive }]) => [
        name,
        { sensitive, type: typeToJson(value.type), value: sensitive && !withSensitive ? undefined : toJsonData(value) },
      ]),
  );
}
