import { connectionsOf } from "../../config/credentials.js";
import type { CascadeRule, Provisioning } from "../../config/module.js";
import { importedBlock, importsIn } from "../../config/placed-imports.js";
import { isUnconfiguredAlias } from "../../config/provider-resolution.js";
import { traversalsIn } from "../../eval/references.js";
import type { Scope } from "../../eval/scope.js";
import { findCycles } from "../../graph/cycles.js";
import { type Declaration, type Declarations, isResource, type ResourceDeclaration } from "../../graph/declaration.js";
import { checkMoves } from "../../graph/moves.js";
import { buildWalkGraph, doneNodeOf } from "../../graph/walk-graph.js";
import type { Schemas } from "../../plan/object-value.js";
import { decodeBody } from "../../providers/decode.js";
import { CONNECTION_SCHEMA, checkAlternatives, PROVISIONER_SCHEMAS } from "../../providers/provisioner-schemas.js";
import { checkSteps } from "../../providers/schema-paths.js";
import { type Diagnostic, diagnosticsOf, error, fail, hasErrors } from "../../syntax/diagnostic.js";
import { liesIn } from "../../syntax/source.js";
import { objectValue, unknownValue } from "../../values/construct.js";
import type { ObjectType } from "../../values/type.js";
import type { Value } from "../../values/value.js";
import { expandBlock } from "../resources/instance.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { declarationTasks } from "../walk/declaration-tasks.js";
import { VALIDATION_POLICY } from "../walk/policy.js";
import { providerTask } from "../walk/provider-task.js";
import { Walk } from "../walk/walk.js";
import { actionCheck } from "./actions.js";
import { deprecationWarnings } from "./deprecations.js";
import { checkDriftRules } from "./drift-rules.js";
import { checkLookupRules } from "./lookup-rules.js";
import { checkImport, importsWithoutBlocks, removedButDeclared } from "./refactoring.js";
import { blockOfType, checkPath } from "./schema-names.js";

/** The mistakes that keep these declarations from being walked at all. */
export function checkGraph(declarations: Declarations): Diagnostic[] {
  return [...[...declarations.values()].flatMap(({ diagnostics }) => diagnostics), ...findCycles(declarations)];
}

/**
 * The `validate` command alone. As in Terraform it leaves `moved`, `removed` and `replace_triggered_by` to the plan,
 * and an import of a single resource in the root module may still lack its block.
 */
export async function validate(context: CommandContext): Promise<Diagnostic[]> {
  const { configuration, declarations } = context;
  const imports = importsIn(configuration.root);
  const triggers = [...declarations.values()].flatMap((it) => (isResource(it) ? it.resource.replaceTriggeredBy : []));
  const isInTrigger = ({ range }: Diagnostic): boolean => triggers.some((it) => range && liesIn(range, it.range));
  const { found, walk } = await checkDeclarations(context);
  return [
    ...found.filter((diagnostic) => !isInTrigger(diagnostic)),
    ...importsWithoutBlocks(
      imports.filter(({ holder, to, forEach }) => holder.parent || to.module.length > 0 || (to.key && !forEach)),
      declarations,
    ),
    ...(walk ? walk.diagnostics.concealed([...(await importMistakes(walk)), ...falsePreconditions(walk)]) : []),
    ...deprecationWarnings(context, false),
  ];
}

/** What must hold before a plan is begun. */
export async function validateForPlan(context: CommandContext): Promise<Diagnostic[]> {
  const { root } = context.configuration;
  return [
    ...(await checkDeclarations(context)).found,
    ...importsWithoutBlocks(importsIn(root), context.declarations),
    ...unconfiguredAliases(context),
    ...checkMoves(root),
    ...removedButDeclared(root),
    ...deprecationWarnings(context, true),
  ];
}

/**
 * A module that expects an alias from its caller can be validated alone. Planned alone, it would use the provider's
 * fallback settings, and so perhaps another account or region.
 */
function unconfiguredAliases({ configuration: { root }, declarations }: CommandContext): Diagnostic[] {
  return [...declarations.values()].flatMap((it) => {
    if (!isResource(it) || !isUnconfiguredAlias(root, it.provider)) return [];
    const detail = `${it.id} uses the alias "${it.provider.alias}" of ${it.provider.source}, which the root module expects from a caller. Add a provider block with that alias, or call this folder as a module.`;
    return error("Provider configuration not present", detail, it.resource.range);
  });
}

/** Checks every block once, for all inputs and even where it has no instances. It reads nothing remote. */
async function checkDeclarations(context: CommandContext): Promise<{ found: Diagnostic[]; walk?: Walk }> {
  const { configuration, declarations, schemas } = context;
  const cycles = context.ancestry.hasCycle ? findCycles(declarations) : [];
  const found = [
    ...[...declarations.values()].flatMap(({ diagnostics }) => diagnostics),
    ...cycles,
    ...checkCascadeRules(configuration.cascadeRules, schemas),
    ...checkLookupRules(configuration.lookupRules, schemas),
    ...checkDriftRules(context),
  ].map((diagnostic) => context.secrets.conceal(diagnostic));
  if (cycles.length) return { found };
  const walk = new Walk(context, VALIDATION_POLICY, new Actors());
  const tasks = declarationTasks(walk, declarations.values(), {
    provider: (declaration) => [providerTask(walk, declaration)],
    resource: (declaration) => [resourceTask(walk, declaration)],
    action: (declaration) => [actionCheck(walk, declaration)],
  });
  // A declaration with a broken reference has been reported. What depends on it is checked against an unknown value.
  const broken = new Set([...declarations.values()].filter(isBroken).map(doneNodeOf));
  await walk.run(
    buildWalkGraph(declarations, []),
    tasks.filter(({ node }) => !broken.has(node)),
  );
  // A wrong reference in a dynamic block has drawn a warning, and is an error by now if the walk came to it.
  const isSuperseded = ({ severity, summary, range }: Diagnostic): boolean =>
    severity === "warning" &&
    walk.diagnostics.found.some((it) => it.summary === summary && range && it.range && liesIn(it.range, range));
  return { found: [...found.filter((it) => !isSuperseded(it)), ...walk.diagnostics.found], walk };
}

const isBroken = ({ diagnostics }: Declaration): boolean => hasErrors(diagnostics);

async function importMistakes({ context: { configuration, declarations }, evaluator }: Walk): Promise<Diagnostic[]> {
  const mistakes: Diagnostic[] = [];
  for (const block of importsIn(configuration.root)) {
    const target = declarations.get(importedBlock(block));
    const [holder] = evaluator.instancesOf(block.holder);
    if (!holder || holder.isOverridden || (target && isBroken(target))) continue;
    const resource = isResource(target) ? target.resource : undefined;
    await evaluator
      .evaluate(() => checkImport(block, resource, evaluator.scope(holder)))
      .catch((caught: unknown) => mistakes.push(...diagnosticsOf(caught)));
  }
  return mistakes;
}

/** The preconditions of outputs that are false for every input. */
function falsePreconditions({ context, evaluator, diagnostics }: Walk): Diagnostic[] {
  const isReported = ({ range }: Diagnostic): boolean =>
    diagnostics.found.some((it) => range && it.range && liesIn(range, it.range));
  return [...context.declarations.values()]
    .flatMap(({ kind, id }) => (kind === "output" ? evaluator.checks.failuresOf(id) : []))
    .filter((it) => !isReported(it));
}

function resourceTask(walk: Walk, declaration: ResourceDeclaration): Task {
  const { resource, provider } = declaration;
  return walk.runner.task(
    { node: doneNodeOf(declaration), chart: "value", range: resource.range, cost: 1 },
    async () => {
      const { block } = walk.evaluator.schemaOf(provider, resource);
      if (declaration.isToBeGenerated) return SUCCEEDED;
      const self = unknownValue(block.type);
      for (const { path, range } of resource.ignoreChanges === "all" ? [] : resource.ignoreChanges)
        checkPath(block, path, range);
      for (const instance of await expandBlock(walk, declaration)) {
        instance.publish(withUnknownAttributes(block.type));
        await instance.configuration(await walk.context.providers.unconfigured(provider.source));
        await instance.checkPreconditions();
        await instance.checkPostconditions(self);
        await checkProvisioners(walk, resource, instance.scope(self));
      }
      return SUCCEEDED;
    },
  );
}

const unknownObjects = new WeakMap<ObjectType, Value>();

/** As in Terraform, a resource is known to be an object even before anything in it is known. */
function withUnknownAttributes(type: ObjectType): Value {
  const value =
    unknownObjects.get(type) ?? objectValue(Array.from(type.attributes, ([name, it]) => [name, unknownValue(it)]));
  unknownObjects.set(type, value);
  return value;
}

/** As in Terraform, a connection is checked only where there is a provisioner, of whatever type. */
async function checkProvisioners({ evaluator }: Walk, block: Provisioning, scope: Scope): Promise<void> {
  if (block.provisioners.length === 0) return;
  for (const it of block.provisioners)
    checkAlternatives(it, await evaluator.evaluate(() => decodeBody(it.body, PROVISIONER_SCHEMAS[it.type], scope)));
  for (const body of connectionsOf(block)) await evaluator.evaluate(() => decodeBody(body, CONNECTION_SCHEMA, scope));
}

export function checkCascadeRules(rules: readonly CascadeRule[], schemas: Schemas): Diagnostic[] {
  return rules.flatMap((rule) => {
    try {
      const blocks = {
        child: blockOfType(schemas, rule.child, rule.childRange),
        container: blockOfType(schemas, rule.container, rule.containerRange),
      };
      for (const pair of rule.match) {
        checkPath(blocks.child, pair.child, pair.range);
        checkPath(blocks.container, pair.container, pair.range);
      }
      for (const { root, steps, range } of rule.when ? traversalsIn(rule.when) : []) {
        if (root !== "child" && root !== "container")
          fail("Invalid reference", 'A rule may refer only to "child" and "container".', range);
        checkSteps(blocks[root], steps);
      }
      return [];
    } catch (caught) {
      return diagnosticsOf(caught);
    }
  });
}
