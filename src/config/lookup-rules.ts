import { fail } from "../syntax/diagnostic.js";
import type { Block, BodyShape, Expression } from "../syntax/tree.js";
import { Fields, nameOf } from "./blocks/fields.js";
import { constantString } from "./constant.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";
import type { LookupRule, LookupSource } from "./module.js";

const EXPRESSION_WAYS = ["import_id", "import_ids", "read", "read_ids"] as const;
const SHAPE: BodyShape = {
  attributes: [
    ...EXPRESSION_WAYS,
    ...["when", "match", "replace", "ready", "unique", "repeat", "offer_only", "shows_within", "id_form"],
  ],
  blocks: { data: ["type", "name"], list: [] },
};

export function readLookupRule(block: Block, problems: DiagnosticCollector): LookupRule {
  const fields = new Fields(block.body.content(SHAPE), problems);
  const isRepeatable = fields.bool("repeat") ?? false;
  const isOfferOnly = fields.bool("offer_only") ?? false;
  if (isRepeatable && isOfferOnly)
    fields.refuseAttribute("repeat", "Conflicting arguments", "A rule that only offers cannot repeat a create.");
  return {
    type: nameOf(block, problems),
    when: fields.expression("when"),
    data: readDataBlocks(fields),
    source: readSource(fields),
    match: fields.expression("match"),
    replace: fields.expression("replace"),
    ready: fields.expression("ready"),
    isUnique: fields.bool("unique") ?? false,
    isRepeatable,
    isOfferOnly,
    showsWithinMilliseconds: fields.read("shows_within", readWait),
    idForm: fields.string("id_form"),
    range: block.labelRanges[0] ?? block.headerRange,
  };
}

function readDataBlocks(fields: Fields): LookupRule["data"] {
  const { problems } = fields;
  const blocks = fields.blocks("data");
  return blocks.map((block) => {
    const first = blocks.find(({ labels }) => labels.join() === block.labels.join());
    if (first && first !== block) problems.duplicate("data block", block.headerRange, first.headerRange);
    return {
      type: nameOf(block, problems),
      name: nameOf(block, problems, 1),
      body: block.body,
      range: block.headerRange,
    };
  });
}

function readSource(fields: Fields): LookupSource | undefined {
  const list = fields.singleBlock("list");
  const written = EXPRESSION_WAYS.flatMap((way) => {
    const expression = fields.expression(way);
    return expression ? [{ way, expression }] : [];
  });
  const [source, ...surplus] = [...(list ? [{ way: "list", body: list.body } as const] : []), ...written];
  for (const { way } of surplus) {
    const detail = `A rule has one way to look, and this one has "${source?.way}" already. Write two rules, each with its "when".`;
    fields.refuseAttribute(way, "Conflicting arguments", detail);
  }
  return source;
}

function readWait(expression: Expression, name: string): number {
  const [, count, unit] = /^(\d{1,4})([sm])$/.exec(constantString(expression, name)) ?? [];
  if (!count)
    fail(`Invalid "${name}"`, 'It must be whole seconds or minutes, such as "30s" or "2m".', expression.range);
  return Number(count) * (unit === "m" ? 60_000 : 1000);
}
