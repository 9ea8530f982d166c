import { overrideBody } from "../syntax/merged-body.js";
import type { Range } from "../syntax/source.js";
import { asList } from "../syntax/static.js";
import type { Block, Body, BodyShape } from "../syntax/tree.js";
import { Fields } from "./blocks/fields.js";
import { constantString } from "./constant.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";

const FIXED_TYPES = ["moved", "removed", "import", "check"];
const CONDITION_TYPES = ["validation", "precondition", "postcondition"];

const RESTRICTED: BodyShape = {
  attributes: ["depends_on"],
  blocks: Object.fromEntries([...CONDITION_TYPES, "lifecycle"].map((type) => [type, []])),
};

export interface MergedBlock extends Block {
  /** The header of the last block that overrode this one. */
  readonly overrideRange?: Range;
}

/** Merges each block of an override file into the block with the same type and labels, before either is decoded. */
export function applyOverrides(
  blocks: readonly Block[],
  overrides: readonly Block[],
  problems: DiagnosticCollector,
): readonly MergedBlock[] {
  if (overrides.length === 0) return blocks;
  const merged: MergedBlock[] = [...blocks];
  const positions = new Map(blocks.map((block, position) => [identityOf(block, problems), position]));
  for (const override of overrides) {
    if (FIXED_TYPES.includes(override.type)) {
      const detail = `Move this ${override.type} block to an ordinary file.`;
      problems.error("Not allowed in an override file", detail, override.headerRange);
      continue;
    }
    checkRestrictions(override, problems);
    const identity = identityOf(override, problems);
    const position = positions.get(identity) ?? merged.length;
    const base = merged[position];
    if (base) {
      const body = overrideBody(base.body, overridingPart(override), mergedTypesIn(override));
      merged[position] = { ...base, body, overrideRange: override.headerRange };
    } else if (override.type === "provider" && aliasOf(override, problems) === undefined) {
      // A provider's default configuration exists even where no block declares it.
      positions.set(identity, merged.length);
      merged.push(override);
    } else reportMissingBase(identity, override.headerRange, problems);
  }
  return merged;
}

/** The nested blocks that are merged argument by argument. Any other is replaced whole. */
const mergedTypesIn = ({ type }: Block): string[] => (type === "action" ? ["config"] : ["lifecycle", "_"]);

/** As in Terraform, an override file cannot deprecate a variable or an output. */
const overridingPart = ({ type, body }: Block): Body =>
  type === "variable" || type === "output" ? body.partialContent({ attributes: ["deprecated"] }).remainder : body;

export function reportMissingBase(what: string, range: Range, problems: DiagnosticCollector): void {
  problems.error("Nothing to override", `No ordinary file declares ${what}. Declare it there, or fix the name.`, range);
}

function aliasOf(block: Block, problems: DiagnosticCollector): string | undefined {
  const alias =
    block.type === "provider" && block.body.partialContent({ attributes: ["alias"] }).attributes.get("alias");
  return alias ? problems.attempt(() => constantString(alias.expression, "alias")) : undefined;
}

function identityOf(block: Block, problems: DiagnosticCollector): string {
  const alias = aliasOf(block, problems);
  const header = [block.type, ...block.labels.map((label) => JSON.stringify(label))].join(" ");
  return alias === undefined ? header : `${header} with the alias "${alias}"`;
}

function checkRestrictions(block: Block, problems: DiagnosticCollector): void {
  // What is malformed here is reported when the merged block is decoded.
  const fields = new Fields({ ...block.body.partialContent(RESTRICTED), diagnostics: [] }, problems);
  const summary = "Not allowed in an override file";
  const [dependency] = fields.read("depends_on", asList) ?? [];
  if (dependency) problems.error(summary, "depends_on cannot be overridden.", dependency.range);
  if (["variable", "output", "lifecycle"].includes(block.type)) {
    for (const type of CONDITION_TYPES) fields.refuseBlocks(type, summary, `A ${type} block cannot be overridden.`);
  }
  for (const lifecycle of fields.blocks("lifecycle")) checkRestrictions(lifecycle, problems);
}
