import { formatInstance } from "../../config/address-text.js";
import type { History } from "../../history/history.js";
import { lastEvent } from "../../records/events.js";
import { isObjectNode, tryParseNode } from "../../records/node-id.js";
import { fail } from "../../syntax/diagnostic.js";
import { parseExpression } from "../../syntax/parse.js";
import { didYouMean } from "../../syntax/suggest.js";
import { type Path, stepKey } from "../../values/path.js";
import { instanceNamedBy, spelled } from "../addresses.js";
import { pathOf } from "./excerpt.js";

const KEY = String.raw`\[(?:\d+|"(?:\\.|[^"\\])*")\]`;
const NAME = String.raw`[^.[\s]+`;
const MODULES = String.raw`(?:module\.${NAME}(?:${KEY})?\.)*`;
const NAMED_VALUE = new RegExp(String.raw`^(${MODULES}(?:var|local|output)\.${NAME})([.[].*)?$`);
const MODULE_OUTPUT = new RegExp(String.raw`^(${MODULES}module\.${NAME}(?:${KEY})?)\.(${NAME})$`);
const ATTRIBUTE = new RegExp(
  String.raw`^(${MODULES}(?:data\.)?(?!(?:module|data|ephemeral|action)\.)${NAME}\.${NAME}(?:${KEY})?)(\..+)$`,
);

/** What a user asks about. */
export interface Topic {
  /** As the journal spells it. A named value keeps the keys of its module instance. */
  readonly address: string;
  readonly path?: Path;
  readonly node?: string;
}

/** The steps that follow an address, such as `.tags["owner"]`. */
function parsePath(text: string): Path {
  const expression = parseExpression({ name: "address", text: `value${text}` });
  const path = expression.kind === "traversal" ? pathOf(expression.steps) : undefined;
  return path ?? fail("Invalid attribute", `Write it as .name, [0] or ["key"], and not as ${text}.`);
}

/** A misspelt attribute must not pass for one that has never changed. */
export function requireAttribute(history: History, address: string, [first]: Path): void {
  const instance = instanceNamedBy(address);
  const run = lastEvent(history.journal, { address })?.run;
  const type = instance && run !== undefined ? history.inputs(run)?.typeOf(instance) : undefined;
  const name = first && String(stepKey(first));
  if (type?.kind !== "object" || name === undefined || type.attributes.has(name)) return;
  const advice = didYouMean(name, type.attributes.keys()).trim() || `"cairn state show" lists those that it has.`;
  fail(`${instance?.type} has no attribute "${name}"`, advice);
}

/** An address, which may go on to an attribute. */
export function topicOf({ journal }: History, text: string): Topic {
  const [, named, member] = NAMED_VALUE.exec(text) ?? [];
  if (named !== undefined) return { address: named, path: member === undefined ? undefined : parsePath(member) };
  const [, module, output] = MODULE_OUTPUT.exec(text) ?? [];
  if (output !== undefined) return { address: `${module}.output.${output}` };
  const id = tryParseNode(text);
  if (id && isObjectNode(id) && (id.kind === "old" || id.deposed !== undefined || id.occasion))
    return { address: formatInstance(id.address), node: text };
  const [, object, attribute] = ATTRIBUTE.exec(text) ?? [];
  if (object === undefined || attribute === undefined) return { address: spelled(journal, text) };
  return { address: spelled(journal, object), path: parsePath(attribute) };
}
