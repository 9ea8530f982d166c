import type { ProviderAddress } from "../config/address.js";
import { formatBlock, formatProvider, formatResourceName, modulePrefix } from "../config/address-text.js";
import { provisioningBodies } from "../config/blocks/provisioner.js";
import { resourceToGenerate } from "../config/generated-resources.js";
import type { Check, Condition, Import, Local, ModuleNode, Output, Resource, Variable } from "../config/module.js";
import { importedBlock, importsIn, type PlacedImport } from "../config/placed-imports.js";
import { providerBlockAt, resolveProvider } from "../config/provider-resolution.js";
import { allModules, declarationCountOf, moduleAt } from "../config/tree.js";
import { traversalsIn } from "../eval/references.js";
import { bodyTraversals } from "../providers/body-references.js";
import { inDynamicContent } from "../providers/dynamic-contents.js";
import type { BlockSchema, ProviderSchema } from "../providers/schema.js";
import { warning } from "../syntax/diagnostic.js";
import { requireRoom } from "../syntax/refusal.js";
import type { Body, Expression, Traversal } from "../syntax/tree.js";
import { groupBy } from "../values/group-by.js";
import {
  CALLER,
  callId,
  contentsId,
  type Declaration,
  type Declarations,
  isResource,
  type Need,
  namedId,
} from "./declaration.js";
import { NeedCollector, type SchemaLookup, warnsOfDeprecation } from "./references.js";
import { dependOnWhatRulesRead } from "./variable-rules.js";

/** About what one takes here, and in the graph of a walk before that can be stopped. */
const BYTES_OF_A_DECLARATION = 2000;

const inExpressions = (...expressions: readonly (Expression | undefined)[]): Traversal[] =>
  expressions.flatMap((expression) => (expression ? traversalsIn(expression) : []));

const inConditions = (conditions: readonly Condition[]): Traversal[] =>
  conditions.flatMap(({ condition, message }) => inExpressions(condition, message));

const isEachValue = ({ root, steps: [step] }: Traversal): boolean =>
  root === "each" && step?.kind === "attribute" && step.name === "value";

/** As in Terraform, a wrong reference in a dynamic block's content stops nothing while there is no such block. */
function addBody(collector: NeedCollector, node: ModuleNode, body: Body, schema: BlockSchema | undefined): void {
  const traversals = bodyTraversals(body, schema);
  if (traversals.length === 0) return;
  const isTentative = inDynamicContent(body, schema);
  for (const traversal of traversals) {
    if (isTentative(traversal.range)) collector.addTentative(node, traversal);
    else collector.add(node, "value", [traversal]);
  }
}

/**
 * Every declaration with what it needs. `storedProviders` are those that objects in the state were made
 * with. Without schemas the references are still found, but not checked against attributes.
 */
export function buildDeclarations(
  root: ModuleNode,
  schemas: ReadonlyMap<string, ProviderSchema>,
  storedProviders: Iterable<ProviderAddress> = [],
  toGenerate: readonly Import[] = [],
): Declarations {
  // A resource block takes three times as much by the end of a plan.
  const resources = allModules(root).reduce((count, { module }) => count + module.resources.size, 0);
  requireRoom(BYTES_OF_A_DECLARATION * (declarationCountOf(root) + 2 * resources));
  const builder = new Builder(root, schemas);
  for (const module of allModules(root)) builder.addModule(module);
  for (const block of toGenerate) builder.addGenerated(block);
  for (const address of storedProviders) {
    const isImplied = address.module.length === 0 && address.alias === undefined;
    if (isImplied || providerBlockAt(root, address)) builder.addProvider(address);
  }
  dependOnWhatRulesRead(builder.declarations);
  return builder.declarations;
}

type Details<Kind = Declaration> = Kind extends Declaration
  ? Omit<Kind, "id" | "module" | "needs" | "diagnostics">
  : never;

/** The kinds that a module lists. Each of the others is added together with one of these. */
type WrittenKind = Exclude<Declaration["kind"], "validation" | "provider" | "contents">;

class Builder {
  readonly declarations = new Map<string, Declaration>();
  readonly #imports: ReadonlyMap<string, readonly PlacedImport[]>;
  readonly #schemaOf: SchemaLookup = (module, resource) =>
    this.schemas.get(resolveProvider(module, resource.provider).source)?.[resource.mode].get(resource.type)?.block;

  constructor(
    private readonly root: ModuleNode,
    private readonly schemas: ReadonlyMap<string, ProviderSchema>,
  ) {
    this.#imports = groupBy(importsIn(root), importedBlock);
  }

  addModule(node: ModuleNode): void {
    const { module } = node;
    const held: Record<WrittenKind, readonly string[]> = {
      variable: [...module.variables.values()].flatMap((variable) => this.#addVariable(node, variable)),
      resource: [...module.resources.values()].flatMap((resource) =>
        resource.mode === "action" ? this.#addAction(node, resource) : this.#addResource(node, resource),
      ),
      local: [...module.locals.values()].map((local) => this.#addLocal(node, local)),
      output: [...module.outputs.values()].map((output) => this.#addOutput(node, output)),
      check: [...module.checks.values()].map((check) => this.#addCheck(node, check)),
      call: [...node.children.values()].map((child) => this.#addCall(node, child)),
    };
    if (!node.parent) return;
    const collector = this.#collector();
    for (const id of Object.values(held).flat()) {
      const member = this.declarations.get(id);
      // A check runs last of all, so nothing may wait for it.
      const isCheck = member?.kind === "check" || (isResource(member) && member.resource.check !== undefined);
      if (!isCheck) collector.needs.push({ id, kind: "structure" });
    }
    this.#add(contentsId(node.path), node, collector, { kind: "contents" });
  }

  /** Its module does not list it, so nothing can refer to it. */
  addGenerated(block: Import): void {
    const declaration = this.declarations.get(this.#addResource(this.root, resourceToGenerate(block)));
    if (isResource(declaration)) this.declarations.set(declaration.id, { ...declaration, isToBeGenerated: true });
  }

  addProvider(address: ProviderAddress): string {
    const id = formatProvider(address);
    if (this.declarations.has(id)) return id;
    const node = moduleAt(this.root, address.module) ?? this.root;
    const block = providerBlockAt(this.root, address);
    const collector = this.#collector();
    if (block) addBody(collector, node, block.body, this.schemas.get(address.source)?.provider);
    return this.#add(id, node, collector, { kind: "provider", address });
  }

  #collector(check?: string): NeedCollector {
    return new NeedCollector(this.#schemaOf, check);
  }

  #add(id: string, module: ModuleNode, { needs, diagnostics }: NeedCollector, details: Details): string {
    if (module.parent) needs.push({ id: callId(module.path), kind: "structure" });
    this.declarations.set(id, { id, module, needs, diagnostics, ...details });
    return id;
  }

  #addLocal(node: ModuleNode, local: Local): string {
    const collector = this.#collector();
    collector.add(node, "value", inExpressions(local.expression));
    return this.#add(namedId("local", node, local.name), node, collector, { kind: "local", local });
  }

  #addOutput(node: ModuleNode, output: Output): string {
    const collector = this.#collector();
    collector.add(node, "value", inExpressions(output.expression));
    collector.add(node, "order", output.dependsOn);
    collector.add(node, "condition", inConditions(output.preconditions));
    return this.#add(namedId("output", node, output.name), node, collector, { kind: "output", output });
  }

  #addCheck(node: ModuleNode, check: Check): string {
    const collector = this.#collector(check.name);
    collector.add(node, "condition", inConditions(check.assertions));
    return this.#add(namedId("check", node, check.name), node, collector, { kind: "check", check });
  }

  #addCall(node: ModuleNode, child: ModuleNode): string {
    const { call } = child;
    if (!call) throw new Error("a child module has no call");
    const collector = this.#collector();
    collector.add(node, "value", inExpressions(call.count, call.forEach));
    collector.add(node, "order", call.dependsOn);
    this.#add(callId(child.path), node, collector, { kind: "call", call, child });
    return contentsId(child.path);
  }

  /** The validations are a node of their own, since they may refer to what is derived from the variable. */
  #addVariable(node: ModuleNode, variable: Variable): string[] {
    const prefix = modulePrefix(node.path);
    const id = namedId("variable", node, variable.name);
    const collector = this.#collector();
    const argument = node.call?.arguments.get(variable.name);
    if (argument && node.parent) collector.addArgument(node.parent, argument.expression);
    if (argument && variable.deprecated && node.parent && warnsOfDeprecation(node.parent)) {
      collector.diagnostics.push(warning("Deprecated variable", variable.deprecated, argument.range));
    }
    this.#add(id, node, collector, { kind: "variable", variable });
    if (!variable.validations.length) return [id];
    const rules = this.#collector();
    rules.needs.push({ id, kind: "structure" });
    rules.add(node, "condition", inConditions(variable.validations), id);
    // Whatever uses the variable depends on the resources that its rules read.
    collector.needs.push(...rules.needs.filter((need) => node.module.resources.has(need.id.slice(prefix.length))));
    return [id, this.#add(namedId("validation", node, variable.name), node, rules, { kind: "validation", variable })];
  }

  /** It answers with no id, since nothing waits for an action's declaration, not even as a part of its module. */
  #addAction(node: ModuleNode, action: Resource): string[] {
    const provider = resolveProvider(node, action.provider);
    const collector = this.#collector();
    collector.needs.push({ id: this.addProvider(provider), kind: "structure" });
    collector.add(node, "value", inExpressions(action.count, action.forEach));
    const call: Need[] = node.parent ? [{ id: callId(node.path), kind: "structure" }] : [];
    const expansionNeeds = [...collector.needs, ...call].map((need) => need.id);
    const traversals = bodyTraversals(action.body, this.#schemaOf(node, action));
    const named = traversals.filter(({ root }) => root !== CALLER);
    collector.add(node, "value", named);
    const needs = [...collector.needs, ...call];
    const callers = new Set<string>();
    const name = formatResourceName(action);
    for (const caller of node.module.resources.values()) {
      for (const { actions, condition } of caller.actionTriggers) {
        const keys = actions.filter((entry) => entry.action === name).map(({ key }) => key);
        if (keys.length === 0) continue;
        callers.add(formatBlock(node.path, caller));
        const read = inExpressions(condition, ...keys);
        collector.add(node, "value", read);
        // A destroy evaluates a resource's for_each for no other reason.
        if (read.some(isEachValue)) collector.add(node, "value", inExpressions(caller.forEach));
      }
    }
    const calls = { callers: [...callers], usesCaller: named.length < traversals.length, needs };
    const details = { kind: "resource", resource: action, provider, imports: [], expansionNeeds, calls } as const;
    this.#add(formatBlock(node.path, action), node, collector, details);
    return [];
  }

  #addResource(node: ModuleNode, resource: Resource): string {
    const id = formatBlock(node.path, resource);
    const provider = resolveProvider(node, resource.provider);
    const imports = this.#imports.get(id) ?? [];
    const collector = this.#collector(resource.check);
    collector.needs.push({ id: this.addProvider(provider), kind: "structure" });
    collector.add(node, "value", inExpressions(resource.count, resource.forEach));
    const expansionNeeds = [...collector.needs.map((need) => need.id), ...(node.parent ? [callId(node.path)] : [])];
    const inBody = this.#collector(resource.check);
    addBody(inBody, node, resource.body, this.#schemaOf(node, resource));
    const own = (resource.count ?? resource.forEach) && inBody.needs.find((need) => need.id === id);
    for (const need of inBody.needs) if (!own || need.id !== id) collector.needs.push(need);
    collector.diagnostics.push(...inBody.diagnostics);
    collector.add(node, "order", resource.dependsOn, id);
    collector.add(node, "condition", inExpressions(...resource.replaceTriggeredBy, ...resource.destroyedWith));
    collector.add(node, "condition", inConditions(resource.preconditions));
    // Provisioners and postconditions run after the write, so they may name their own block.
    const afterwards = provisioningBodies(resource).flatMap((body) => bodyTraversals(body));
    collector.add(node, "condition", [...afterwards, ...inConditions(resource.postconditions)], id);
    for (const { holder, to, id: importId, identity, forEach } of imports) {
      const keys = to.module.map((step) => step.key);
      collector.add(holder, "condition", inExpressions(importId, identity, forEach, to.key, ...keys));
    }
    return this.#add(id, node, collector, {
      kind: "resource",
      resource,
      provider,
      imports,
      expansionNeeds,
      selfReference: own?.range,
    });
  }
}
