import { parseFile } from "../../syntax/parse.js";
import type { SourceFile } from "../../syntax/source.js";
import type { Attribute, Block, BodyShape } from "../../syntax/tree.js";
import { Fields } from "../blocks/fields.js";
import { readProviderBlock } from "../blocks/provider.js";
import { readVariable } from "../blocks/variable.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { FolderReader } from "../files.js";
import type { Override, ProviderBlock, Variable } from "../module.js";
import { formatProviderName } from "../provider-resolution.js";
import { decodeMockProvider, decodeOverrides, OVERRIDE_BLOCKS } from "./mocks.js";
import { ONLY_EXPERIMENTAL, type RunBlock, readRunBlock, readVariables } from "./run-block.js";

export interface TestFile {
  /** Its path from the root module. */
  readonly name: string;
  /** The file itself, and its mock data files. */
  readonly sources: readonly SourceFile[];
  /** What its `variables` block sets. */
  readonly variables: ReadonlyMap<string, Attribute>;
  /** Its `variable` blocks, whose values come from outside. */
  readonly declared: ReadonlyMap<string, Variable>;
  /** Real and mocked, by `name` or `name.alias`. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly overrides: readonly Override[];
  readonly runs: readonly RunBlock[];
}

const SHAPE: BodyShape = {
  attributes: [],
  blocks: {
    test: [],
    run: ["name"],
    variables: [],
    variable: ["name"],
    provider: ["name"],
    mock_provider: ["name"],
    ...OVERRIDE_BLOCKS,
  },
};

/** Undefined if the file does not parse. `readFolder` gives the mock data files. */
export function decodeTestFile(
  source: SourceFile,
  readFolder: FolderReader,
  problems: DiagnosticCollector,
): TestFile | undefined {
  const { body, diagnostics } = parseFile(source);
  problems.add(diagnostics);
  if (diagnostics.length > 0) return undefined;
  const content = body.content(SHAPE);
  const fields = new Fields(content, problems);
  const sources = [source];
  const readMockData: FolderReader = (...where) => {
    const files = readFolder(...where);
    sources.push(...files);
    return files;
  };
  const providers = new Map<string, ProviderBlock>();
  for (const block of content.blocks.filter(({ type }) => type === "provider" || type === "mock_provider")) {
    const provider =
      block.type === "provider" ? readRealProvider(block, problems) : decodeMockProvider(block, readMockData, problems);
    problems.declare(providers, "provider configuration", formatProviderName(provider), provider);
  }
  const isParallel = readIsParallel(fields);
  const runs = new Map<string, RunBlock>();
  for (const run of fields.blocks("run").map((block) => readRunBlock(block, isParallel, problems)))
    problems.declare(runs, "run", run.name, run);
  const variables = readVariables(fields);
  const declared = readDeclared(fields, variables);
  const overrides = decodeOverrides(content.blocks, problems);
  return { name: source.name, sources, variables, declared, providers, overrides, runs: [...runs.values()] };
}

function readIsParallel(file: Fields): boolean {
  const block = file.singleBlock("test");
  if (!block) return false;
  const fields = new Fields(block.body.content({ attributes: ["parallel", "skip_cleanup"] }), file.problems);
  fields.refuseAttribute("skip_cleanup", "skip_cleanup is not supported", ONLY_EXPERIMENTAL);
  return fields.bool("parallel") ?? false;
}

function readRealProvider(block: Block, problems: DiagnosticCollector): ProviderBlock {
  const version = block.body.partialContent({ attributes: ["version"] }).attributes.get("version");
  if (version) {
    const detail = "A test file cannot constrain a provider's version. Move that to the module's required_providers.";
    problems.error("Version in a test's provider block", detail, version.range);
  }
  return readProviderBlock(block, problems);
}

function readDeclared(fields: Fields, assigned: TestFile["variables"]): Map<string, Variable> {
  const { problems } = fields;
  const declared = new Map<string, Variable>();
  for (const variable of fields.blocks("variable").map((block) => readVariable(block, problems))) {
    const assignment = assigned.get(variable.name);
    if (assignment) problems.duplicate(`variable "${variable.name}"`, variable.range, assignment.nameRange);
    else problems.declare(declared, "variable", variable.name, variable);
  }
  return declared;
}
