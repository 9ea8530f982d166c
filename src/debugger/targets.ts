import type { InstanceAddress, InstanceKey, Target } from "../config/address.js";
import { formatResourceName, formatTarget, parseTarget } from "../config/address-text.js";
import type { Configuration, DeclaredAt } from "../config/module.js";
import { allModules } from "../config/tree.js";
import type { NamedNode } from "../records/node-id.js";
import { fail } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import { didYouMean } from "../syntax/suggest.js";
import { fileText, holdsLine } from "./source-lines.js";
import type { StepKind } from "./stops.js";
import { valueNamed, valuesAtLine } from "./value-targets.js";

/** What a breakpoint is on. */
export interface BreakpointSite {
  readonly targets: readonly Target[];
  /** Variables, locals and outputs. */
  readonly values: readonly NamedNode[];
  /** The header of the block. Absent for an object that only the state has. */
  readonly range?: Range;
}

interface Block {
  readonly target: Target;
  readonly source: DeclaredAt;
}

const fits = (wanted: InstanceKey, actual: InstanceKey): boolean => wanted === undefined || wanted === actual;

/** Unlike with `-target`, a key that is left out stands for every key at any level. */
export function covers({ module, resource }: Target, address: InstanceAddress): boolean {
  const isInside = module.every(({ name, key }, depth) => {
    const step = address.module[depth];
    return step?.name === name && fits(key, step.key);
  });
  if (!isInside || !resource) return isInside;
  const isNamed =
    module.length === address.module.length && formatResourceName(resource) === formatResourceName(address);
  return isNamed && fits(resource.key, address.key);
}

/** Every resource block and module call. */
export const blocksOf = ({ root }: Configuration): Block[] =>
  allModules(root).flatMap(({ path, module: { resources }, call }) => {
    const module = path.map((name) => ({ name }));
    const own = [...resources.values()].map((source) => {
      const { mode, type, name } = source;
      return { target: { module, resource: { mode, type, name } }, source };
    });
    return call ? [{ target: { module }, source: call }, ...own] : own;
  });

function refuseIfNeverHeld(target: Target, stepKind: StepKind): void {
  const name = formatTarget(target);
  const mode = target.resource?.mode;
  if (mode === "ephemeral") fail(`${name} has no write to pause before`, "Break at a resource that uses it.");
  if (mode === "action" && stepKind === "plan")
    fail(
      `${name} pauses only before it runs`,
      'Break at a resource that triggers it, or at it in "cairn debug apply".',
    );
  if (mode === "data" && stepKind === "write") {
    fail(`${name} has no write to pause before`, 'Break at a resource that uses it, or at it in "cairn debug plan".');
  }
}

/** `known` are the run's objects, some of which may have no block any more. */
export function siteAtAddress(
  configuration: Configuration,
  text: string,
  known: readonly InstanceAddress[],
  stepKind: StepKind,
): BreakpointSite {
  const value = valueNamed(configuration, text);
  if (value) return { targets: [], values: [value.id], range: value.source.range };
  const target = parseTarget(text);
  const { module, resource } = target;
  const blocks = new Map(blocksOf(configuration).map((block) => [formatTarget(block.target), block]));
  const name = formatTarget({
    module: module.map((step) => ({ name: step.name })),
    resource: resource && { ...resource, key: undefined },
  });
  const block = blocks.get(name);
  if (!block && !known.some((address) => covers(target, address))) {
    const hint = didYouMean(name, blocks.keys());
    fail(
      `This run has no ${name}`,
      `A breakpoint goes on a resource, a module call, a variable, a local or an output.${hint}`,
    );
  }
  refuseIfNeverHeld(target, stepKind);
  return { targets: [target], values: [], range: block?.source.range };
}

/** `files` are the run's names for one file. One that several module calls load gives a target in each. */
export function siteAtLine(
  configuration: Configuration,
  files: readonly [string, ...string[]],
  line: number,
  stepKind: StepKind,
): BreakpointSite {
  const [file] = files;
  if (fileText(configuration, file) === undefined) {
    const hint = didYouMean(file, Object.keys(configuration.snapshot.files));
    fail(`This run has no file ${file}`, `Give its path from the root module.${hint}`);
  }
  const blocks = blocksOf(configuration).filter(
    ({ source: { extent } }) => files.includes(extent.file.name) && holdsLine(extent, line),
  );
  const values = valuesAtLine(configuration, files, line);
  const first =
    blocks[0] ??
    values[0] ??
    fail(
      `Nothing pauses at ${file}:${line}`,
      "Choose a line of a resource, a module call, a variable, a local or an output.",
    );
  if (blocks[0]) refuseIfNeverHeld(blocks[0].target, stepKind);
  return { targets: blocks.map(({ target }) => target), values: values.map(({ id }) => id), range: first.source.range };
}
