import { fail } from "../../syntax/diagnostic.js";
import { isIdentifier } from "../../syntax/identifier.js";
import { asList } from "../../syntax/static.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Attribute, Block, BodyShape, Expression } from "../../syntax/tree.js";
import { parseProviderSource } from "../address-text.js";
import { constantString } from "../constant.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { ProviderBlock, ProviderRequirement } from "../module.js";
import { impliedSource } from "../provider-resolution.js";
import { parseConstraints } from "../version.js";
import { declaredAt, Fields } from "./fields.js";
import { checkProviderName, readProviderReference } from "./meta-arguments.js";

const RESERVED_ARGUMENTS = ["count", "for_each", "depends_on", "source"];

const SHAPE: BodyShape = {
  attributes: ["alias", "version", ...RESERVED_ARGUMENTS],
  blocks: { _: [], lifecycle: [], locals: [] },
};

export function readProviderBlock(block: Block, problems: DiagnosticCollector): ProviderBlock {
  const [localName = ""] = block.labels;
  problems.attempt(() => checkProviderName(localName, block.headerRange));
  const content = block.body.partialContent(SHAPE);
  const fields = new Fields(content, problems);
  const reserved = (name: string): string =>
    `"${name}" is reserved, and has no meaning in a provider block. Remove it.`;
  for (const name of RESERVED_ARGUMENTS) fields.refuseAttribute(name, "Reserved argument", reserved(name));
  for (const type of ["lifecycle", "locals"]) fields.refuseBlocks(type, "Reserved block type", reserved(type));
  const version = fields.read("version", readVersionConstraint);
  if (version !== undefined) {
    const detail = "A version in a provider block is deprecated. Move it to required_providers.";
    problems.warning("Version in a provider block", detail, fields.expression("version")?.range);
  }
  const body = fields.withEscaped(content.remainder);
  return { localName, alias: fields.read("alias", readAlias), version, body, ...declaredAt(block) };
}

export function readAlias(expression: Expression): string {
  const alias = constantString(expression, "alias");
  if (isIdentifier(alias)) return alias;
  return fail("Invalid alias", "An alias is a name of letters, digits, underscores and dashes.", expression.range);
}

export function checkVersionConstraint(text: string, { range }: Expression): string {
  if (parseConstraints(text)?.length) return text;
  return fail("Invalid version constraint", 'Write one such as "1.2.3", "~> 1.2" or ">= 1.2, < 2.0".', range);
}

export const readVersionConstraint = (expression: Expression): string =>
  checkVersionConstraint(constantString(expression, "version"), expression);

const REQUIREMENT_KEYS = ["source", "version", "configuration_aliases"];

/** Reads one entry of required_providers: an object, or in the old form only a version constraint. */
export function readRequirement(
  { name, expression, nameRange }: Attribute,
  problems: DiagnosticCollector,
): ProviderRequirement {
  checkProviderName(name, nameRange);
  const { range } = expression;
  if (expression.kind !== "object") {
    return {
      source: impliedSource(name),
      versions: [readVersionConstraint(expression)],
      configurationAliases: [],
      range,
    };
  }
  const entries = new Map<string, Expression>();
  for (const { key, value } of expression.items) {
    const text = constantString(key, "key");
    if (!REQUIREMENT_KEYS.includes(text)) {
      const detail = `The keys are ${REQUIREMENT_KEYS.join(", ")}.${didYouMean(text, REQUIREMENT_KEYS)}`;
      fail("Invalid provider requirement", detail, key.range);
    }
    entries.set(text, value);
  }
  const [source, version, aliases] = REQUIREMENT_KEYS.map((key) => entries.get(key));
  const written = source && constantString(source, "source");
  return {
    source: written === undefined ? impliedSource(name) : parseProviderSource(written, source?.range),
    writtenHost: written?.toLowerCase().split("/").at(-3),
    versions: version ? [readVersionConstraint(version)] : [],
    configurationAliases: aliases ? readAliases(aliases, name, problems) : [],
    range,
  };
}

function readAliases(expression: Expression, name: string, problems: DiagnosticCollector): string[] {
  const refuse = ({ range }: Expression): never =>
    fail("Invalid configuration_aliases", `It is a list of this provider's aliases, such as [${name}.west].`, range);
  return (asList(expression) ?? refuse(expression)).flatMap((item) => {
    const { localName, alias } = readProviderReference(item, problems);
    return localName === name ? (alias ?? []) : refuse(item);
  });
}
