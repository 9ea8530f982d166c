import { posix } from "node:path";
import { fail } from "../../syntax/diagnostic.js";
import { parseFile } from "../../syntax/parse.js";
import { placeOf, type Range } from "../../syntax/source.js";
import type { Block, BodyShape, Expression } from "../../syntax/tree.js";
import type { Target } from "../address.js";
import { targetOf } from "../address-parser.js";
import { formatTarget, typeNameOf } from "../address-text.js";
import { declaredAt, Fields } from "../blocks/fields.js";
import { checkProviderName, staticReference } from "../blocks/meta-arguments.js";
import { readAlias } from "../blocks/provider.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { FolderReader } from "../files.js";
import type { MockProvider, MockValues, Override, ProviderBlock } from "../module.js";

const MOCK_FILE = /\.tfmock\.(hcl|json)$/;

/** For the shape of a test file and of a run block. */
export const OVERRIDE_BLOCKS = { override_resource: [], override_data: [], override_module: [] } as const;

const MOCK_DATA_BLOCKS = { mock_resource: ["type"], mock_data: ["type"], override_resource: [], override_data: [] };

const MOCK_PROVIDER_SHAPE: BodyShape = { attributes: ["alias", "source", "override_during"], blocks: MOCK_DATA_BLOCKS };

const MOCK_TYPE_SHAPE: BodyShape = { attributes: ["defaults", "override_during"] };

const OVERRIDE_KINDS = {
  override_resource: { mode: "managed", values: "values", noun: "a resource", example: "aws_instance.web" },
  override_data: { mode: "data", values: "values", noun: "a data source", example: "data.aws_ami.ubuntu" },
  override_module: { mode: undefined, values: "outputs", noun: "a module", example: "module.app" },
} as const;

type OverrideKind = keyof typeof OVERRIDE_KINDS;
type Phase = MockValues["during"];

const isOverrideKind = (type: string): type is OverrideKind => Object.hasOwn(OVERRIDE_KINDS, type);

const readPhase = (fields: Fields, inherited: Phase): Phase =>
  fields.keyword("override_during", ["plan", "apply"]) ?? inherited;

/** Reads a `mock_provider` block. `readFolder` gives the files of its `source`, a path from the root module. */
export function decodeMockProvider(
  block: Block,
  readFolder: FolderReader,
  problems: DiagnosticCollector,
): ProviderBlock {
  const [localName = ""] = block.labels;
  problems.attempt(() => checkProviderName(localName, block.headerRange));
  const content = block.body.content(MOCK_PROVIDER_SHAPE);
  const fields = new Fields(content, problems);
  // As in Terraform, this only reaches the blocks inside. A type that has no block is made up during the apply.
  const during = readPhase(fields, "apply");
  const own = decodeMockData(content.blocks, during, problems);
  const shared = decodeMockData(sourceBlocks(fields, readFolder), during, problems);
  const mock: MockProvider = {
    defaults: new Map([...shared.defaults, ...own.defaults]),
    overrides: [...own.overrides, ...shared.overrides],
  };
  const body = block.body.partialContent(MOCK_PROVIDER_SHAPE).remainder;
  return { localName, alias: fields.read("alias", readAlias), body, mock, ...declaredAt(block) };
}

function sourceBlocks(fields: Fields, readFolder: FolderReader): Block[] {
  const { problems } = fields;
  const source = fields.string("source");
  if (source === undefined) return [];
  const files = problems.attempt(() =>
    readFolder(posix.join(source, "."), MOCK_FILE, fields.expression("source")?.range),
  );
  return (files ?? []).flatMap((file) => {
    const { body, diagnostics } = parseFile(file);
    const content = body.content({ attributes: [], blocks: MOCK_DATA_BLOCKS });
    problems.add([...diagnostics, ...content.diagnostics]);
    return content.blocks;
  });
}

function decodeMockData(blocks: readonly Block[], during: Phase, problems: DiagnosticCollector): MockProvider {
  const defaults = new Map<string, MockValues>();
  for (const block of blocks) {
    if (isOverrideKind(block.type)) continue;
    const [type = ""] = block.labels;
    const fields = new Fields(block.body.content(MOCK_TYPE_SHAPE), problems);
    const key = typeNameOf({ mode: block.type === "mock_data" ? "data" : "managed", type });
    const mocked = { values: fields.expression("defaults"), during: readPhase(fields, during), ...declaredAt(block) };
    const earlier = defaults.get(key);
    if (earlier) refuseSecond(block, type, earlier.range, problems);
    else defaults.set(key, mocked);
  }
  return { defaults, overrides: decodeOverrides(blocks, problems, during) };
}

/** Reads the override blocks among those of one test file, run or mock provider, and passes over the others. */
export function decodeOverrides(
  blocks: readonly Block[],
  problems: DiagnosticCollector,
  during: Phase = "apply",
): Override[] {
  const overrides = new Map<string, Override>();
  for (const block of blocks) {
    const kind = block.type;
    if (!isOverrideKind(kind)) continue;
    const { values } = OVERRIDE_KINDS[kind];
    const shape = { attributes: ["target", values, "override_during"], required: ["target"] };
    const fields = new Fields(block.body.content(shape), problems);
    const aim = fields.read("target", (expression) => readTarget(expression, kind));
    const given = { values: fields.expression(values), during: readPhase(fields, during) };
    if (!aim) continue;
    const key = formatTarget(aim.target);
    const earlier = overrides.get(key);
    if (earlier) refuseSecond(block, key, earlier.range, problems);
    else overrides.set(key, { ...aim, ...given, ...declaredAt(block) });
  }
  return [...overrides.values()];
}

function readTarget(expression: Expression, kind: OverrideKind): { target: Target; targetRange: Range } {
  const { mode, noun, example } = OVERRIDE_KINDS[kind];
  const target = targetOf(staticReference(expression, example));
  if (target.resource?.mode === mode) return { target, targetRange: expression.range };
  const detail = `The target of ${kind} is ${noun}, such as ${example}, and ${formatTarget(target)} is not one.`;
  return fail("Invalid override target", detail, expression.range);
}

function refuseSecond(block: Block, subject: string, earlier: Range, problems: DiagnosticCollector): void {
  const detail = `There is one for ${subject} already at ${placeOf(earlier)}. Remove one of the two.`;
  problems.error(`Duplicate ${block.type} block`, detail, block.headerRange);
}
