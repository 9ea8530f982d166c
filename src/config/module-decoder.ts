import type { Diagnostic } from "../syntax/diagnostic.js";
import { isIdentifier } from "../syntax/identifier.js";
import { parseFile } from "../syntax/parse.js";
import { refusal } from "../syntax/refusal.js";
import type { SourceFile } from "../syntax/source.js";
import { attributesOf } from "../syntax/static.js";
import type { Block, BodyShape } from "../syntax/tree.js";
import { heapWording } from "../values/heap.js";
import { hasRoomFor } from "../values/meter.js";
import { formatResourceName, isProviderName } from "./address-text.js";
import { checkTriggers } from "./blocks/action-trigger.js";
import { readList } from "./blocks/list.js";
import { impliedProvider } from "./blocks/meta-arguments.js";
import { readModuleCall } from "./blocks/module-call.js";
import { readOutput } from "./blocks/output.js";
import { readProviderBlock } from "./blocks/provider.js";
import { readImport, readMoved, readRemoved } from "./blocks/refactoring.js";
import { readAction, readCheck, readResource } from "./blocks/resource.js";
import { checkRequiredVersion, readSettings } from "./blocks/settings.js";
import { readVariable } from "./blocks/variable.js";
import { DiagnosticCollector } from "./diagnostic-collector.js";
import type {
  Check,
  Import,
  Local,
  Module,
  ModuleCall,
  Moved,
  Output,
  ProviderBlock,
  ProviderRequirement,
  Removed,
  Resource,
  Variable,
} from "./module.js";
import { applyOverrides, type MergedBlock, reportMissingBase } from "./overrides.js";
import { formatProviderName, impliedSource } from "./provider-resolution.js";

const RESOURCE_LABELS = ["type", "name"];

/** Each type of top-level block, with the names of its labels. */
const BLOCK_LABELS = {
  terraform: [],
  provider: ["name"],
  variable: ["name"],
  locals: [],
  output: ["name"],
  module: ["name"],
  resource: RESOURCE_LABELS,
  data: RESOURCE_LABELS,
  ephemeral: RESOURCE_LABELS,
  action: RESOURCE_LABELS,
  check: ["name"],
  moved: [],
  removed: [],
  import: [],
};

export const FILE_SHAPE: BodyShape = { attributes: [], blocks: BLOCK_LABELS };

const QUERY_BLOCK_LABELS = { list: RESOURCE_LABELS, provider: ["name"], variable: ["name"], locals: [] };

const QUERY_SHAPE: BodyShape = { attributes: [], blocks: QUERY_BLOCK_LABELS };

export const QUERY_FILE = /(?:^|\/)[^./][^/]*\.tfquery\.(?:hcl|json)$/;

/** The types that `FileBlocks.others` can hold, since the shapes of files let no unknown one through. */
type DeclaringType = Exclude<keyof typeof BLOCK_LABELS | keyof typeof QUERY_BLOCK_LABELS, "terraform" | "locals">;

export const OVERRIDE_FILE = /(?:^|[/_])override\.tf(?:\.json)?$/;

/** About what each takes once it is decoded. */
const BYTES_OF_A_BLOCK = 1000;
const BYTES_OF_A_LOCAL = 250;

interface DecodedModule {
  /** Absent if there are errors. */
  readonly module?: Module;
  readonly diagnostics: readonly Diagnostic[];
}

/** The blocks of several files, sorted by how they merge. */
class FileBlocks {
  readonly settings: Block[] = [];
  readonly locals: Block[] = [];
  readonly others: Block[] = [];

  add(block: Block): void {
    if (block.type === "terraform") this.settings.push(block);
    else if (block.type === "locals") this.locals.push(block);
    else this.others.push(block);
  }
}

/** `files` are one folder's, in the order of their names. */
export function decodeModule(directory: string, files: readonly SourceFile[], isCalled = false): DecodedModule {
  const problems = new DiagnosticCollector();
  const primary = new FileBlocks();
  const overriding = new FileBlocks();
  for (const file of files) {
    const { body, diagnostics } = parseFile(file);
    // The next file would only fill the heap further.
    if (diagnostics.some(({ isLimit, range }) => isLimit && !range)) return { diagnostics };
    const content = body.content(QUERY_FILE.test(file.name) ? QUERY_SHAPE : FILE_SHAPE);
    problems.add(diagnostics.length > 0 ? diagnostics : content.diagnostics);
    const blocks = OVERRIDE_FILE.test(file.name) ? overriding : primary;
    // After a syntax error only `terraform` blocks are kept. The rest is incomplete, and would give false errors.
    for (const block of content.blocks) if (diagnostics.length === 0 || block.type === "terraform") blocks.add(block);
  }
  problems.diagnostics.unshift(...checkRequiredVersion(primary.settings, overriding.settings));

  const localCount = primary.locals.reduce((count, { body }) => count + body.everything().attributes.size, 0);
  if (!hasRoomFor(BYTES_OF_A_BLOCK * primary.others.length + BYTES_OF_A_LOCAL * localCount))
    return { diagnostics: [refusal(heapWording())] };

  const settings = readSettings(primary.settings, overriding.settings, isCalled, problems);
  const locals = readLocals(primary.locals, overriding.locals, problems);
  const declarations = new DeclaredBlocks();
  for (const block of applyOverrides(primary.others, overriding.others, problems))
    declare(block, declarations, problems);
  checkTriggers(declarations.resources, problems);
  addImpliedRequirements(settings.requirements, declarations, problems);
  const module: Module = { directory, locals, ...settings, ...declarations };
  return { module: problems.failed ? undefined : module, diagnostics: problems.diagnostics };
}

function readLocals(
  blocks: readonly Block[],
  overrides: readonly Block[],
  problems: DiagnosticCollector,
): Map<string, Local> {
  const localsIn = ({ body }: Block): Local[] =>
    Array.from(attributesOf(body, problems.diagnostics).values(), ({ name, expression, nameRange, range }) => {
      if (!isIdentifier(name)) problems.error("Invalid name of a local value", `"${name}" is not a name.`, nameRange);
      return { name, expression, range: nameRange, extent: range };
    });
  const locals = new Map<string, Local>();
  for (const local of blocks.flatMap(localsIn)) problems.declare(locals, "local value", local.name, local);
  for (const local of overrides.flatMap(localsIn)) {
    if (locals.has(local.name)) locals.set(local.name, local);
    else reportMissingBase(`local.${local.name}`, local.range, problems);
  }
  return locals;
}

class DeclaredBlocks {
  readonly variables = new Map<string, Variable>();
  readonly outputs = new Map<string, Output>();
  readonly resources = new Map<string, Resource>();
  readonly calls = new Map<string, ModuleCall>();
  readonly checks = new Map<string, Check>();
  readonly providers = new Map<string, ProviderBlock>();
  readonly moved: Moved[] = [];
  readonly removed: Removed[] = [];
  readonly imports: Import[] = [];
}

function declare(block: MergedBlock, into: DeclaredBlocks, problems: DiagnosticCollector): void {
  const named = <Item extends Variable | Output | ModuleCall | Check>(items: Map<string, Item>, item?: Item): void =>
    item && problems.declare(items, block.type, item.name, item);
  const resource = (item?: Resource): void =>
    item &&
    problems.declare(into.resources, item.mode === "action" ? "action" : "resource", formatResourceName(item), item);
  const listed = <Item>(items: Item[], item?: Item): void => {
    if (item) items.push(item);
  };
  const blockType = block.type as DeclaringType;
  switch (blockType) {
    case "variable":
      named(into.variables, readVariable(block, problems, block.overrideRange));
      break;
    case "output":
      named(into.outputs, readOutput(block, problems));
      break;
    case "module":
      named(into.calls, readModuleCall(block, problems));
      break;
    case "provider": {
      const provider = readProviderBlock(block, problems);
      problems.declare(into.providers, "provider configuration", formatProviderName(provider), provider);
      break;
    }
    case "check": {
      const { check, data } = readCheck(block, problems);
      named(into.checks, check);
      resource(data);
      break;
    }
    case "list":
      resource(readList(block, problems));
      break;
    case "moved":
      listed(into.moved, readMoved(block, problems));
      break;
    case "removed":
      listed(into.removed, readRemoved(block, problems));
      break;
    case "import":
      listed(into.imports, readImport(block, problems));
      break;
    case "action":
      resource(readAction(block, problems));
      break;
    case "resource":
    case "data":
    case "ephemeral":
      resource(readResource(block, problems));
      break;
    default:
      blockType satisfies never;
  }
}

function addImpliedRequirements(
  requirements: Map<string, ProviderRequirement>,
  { providers, resources, imports }: DeclaredBlocks,
  problems: DiagnosticCollector,
): void {
  const undeclaredImports = imports.filter(
    ({ to }) => to.module.length === 0 && !resources.has(formatResourceName(to)),
  );
  const uses: Pick<ProviderBlock, "localName" | "version" | "range">[] = [
    ...providers.values(),
    ...Array.from(resources.values(), ({ provider }) => provider),
    ...undeclaredImports.map(({ provider, to }) => provider ?? impliedProvider(to.type, to.range)),
  ];
  for (const { localName, version, range } of uses) {
    let requirement = requirements.get(localName);
    if (!requirement && !isProviderName(localName)) {
      problems.error("Invalid provider name", `"${localName}" cannot be the name of this block's provider.`, range);
    }
    requirement ??= {
      source: impliedSource(localName.toLowerCase()),
      versions: [],
      configurationAliases: [],
      implied: true,
      range,
    };
    if (version !== undefined) requirement = { ...requirement, versions: [...requirement.versions, version] };
    requirements.set(localName, requirement);
  }
}
