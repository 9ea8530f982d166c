import { blockOf, formatInstance, formatProvider } from "../config/address-text.js";
import { blockAddressOf, formatNode, moduleOfPath } from "../records/node-id.js";
import { objectKey } from "../state/object.js";
import { addToGroup, groupBy } from "../values/group-by.js";
import {
  type Declaration,
  type DeclarationOf,
  type Declarations,
  isResource,
  type Need,
  type ResourceDeclaration,
  validationOf,
} from "./declaration.js";
import { Digraph, reachable, type SoftEdge } from "./digraph.js";
import { InvocationOrder, type InvocationWork } from "./invocation-order.js";
import type { Isolation } from "./isolation.js";
import { keepSet } from "./keep-set.js";
import { type Operation, providerCalledBy } from "./operations.js";
import { Ordering, STRENGTH } from "./ordering.js";

/** A walk's nodes with their firm edges, and the edges that are yet to be linked where they close no cycle. */
export interface WalkGraph {
  readonly graph: Digraph;
  readonly edges: readonly SoftEdge[];
  readonly inheritances: Ordering["inheritances"];
  /** The declaration of each node that evaluates one, or that is done once one is. */
  readonly declared: ReadonlyMap<string, Declaration>;
}

/** Work outside the declarations that needs only a provider, such as reading an object whose block is gone. */
export interface ProviderUse {
  readonly node: string;
  readonly provider: string;
}

function blockNodeOf(kind: "expand" | "all" | "close", { module, resource }: ResourceDeclaration): string {
  const { mode, type, name } = resource;
  return formatNode({ kind, block: { module: moduleOfPath(module.path), mode, type, name } });
}

const doneNodes = new WeakMap<ResourceDeclaration, string>();

/** The node that is done once a declaration is. A block's own address is left to its single instance. */
export function doneNodeOf(declaration: Declaration): string {
  if (declaration.kind !== "resource") return declaration.id;
  // Each walk asks for every reference, and a text that is made anew must be hashed anew.
  let node = doneNodes.get(declaration);
  if (node === undefined) {
    node = blockNodeOf("all", declaration);
    doneNodes.set(declaration, node);
  }
  return node;
}

/** The node that works out a block's keys before its operations start. */
export const expandNodeOf = (declaration: ResourceDeclaration): string => blockNodeOf("expand", declaration);

/** The node that follows the last use of an ephemeral block, or of a provider. */
export const closeNodeOf = (declaration: ResourceDeclaration | DeclarationOf<"provider">): string =>
  declaration.kind === "resource"
    ? blockNodeOf("close", declaration)
    : formatNode({ kind: "providerClose", provider: declaration.address });

const BEFORE_CHECKS = formatNode({ kind: "beforeChecks" });

/** What an apply adds to the declarations. */
export interface WalkOperations {
  readonly operations: readonly Operation[];
  readonly invocations?: readonly InvocationWork[];
  readonly isolation: Isolation;
  readonly destroying?: boolean;
  /** The managed blocks that have no instance. */
  readonly vacant?: ReadonlySet<string>;
}

/** Who must be done before each node starts. */
export function buildWalkGraph(
  declarations: Declarations,
  uses: readonly ProviderUse[],
  work?: WalkOperations,
): WalkGraph {
  const { operations = [], invocations = [], destroying = false, vacant } = work ?? {};
  const declared = new Map<string, Declaration>();
  const graph = new Digraph();
  const rows = new InvocationOrder(graph, invocations);
  const edges: SoftEdge[] = [];
  /** The writes and reads of each block, by instance key. */
  const changing = new Map<string, Map<string | undefined, string[]>>();
  const deletes = operations.filter(({ kind }) => kind === "delete");
  for (const { kind, node, address, change } of operations) {
    graph.add(node);
    if (kind === "forget" && change.action === "create-forget") graph.link(formatInstance(address), node);
    if (kind !== "write" && kind !== "read") continue;
    const block = blockOf(address);
    const byKey = changing.get(block) ?? new Map<string | undefined, string[]>();
    addToGroup(byKey, address.key?.toString(), node);
    changing.set(block, byKey);
    const blockAddress = blockAddressOf(address);
    graph.link(formatNode({ kind: "expand", block: blockAddress }), rows.first(node));
    graph.link(node, formatNode({ kind: "all", block: blockAddress }));
  }
  // In some instance of its module a changing block may have no operation, and its keys must be known there all the same.
  const mayLackOperations = ({ module }: Declaration): boolean => work?.isolation.callAround(module) !== undefined;
  const awaited = ({ id, key }: Need): string[] => {
    const needed = declarations.get(id);
    if (!needed) return [];
    // A reference to one instance that is changing does not wait for the others, nor fail with them.
    const instanceNodes = key === undefined ? undefined : changing.get(id)?.get(key);
    if (!instanceNodes || !isResource(needed)) return [doneNodeOf(needed)];
    return mayLackOperations(needed) ? [expandNodeOf(needed), ...instanceNodes] : instanceNodes;
  };
  for (const declaration of declarations.values()) {
    const done = doneNodeOf(declaration);
    const start = isResource(declaration) && changing.has(declaration.id) ? expandNodeOf(declaration) : done;
    graph.add(start);
    declared.set(start, declaration).set(done, declaration);
    if (start !== done && mayLackOperations(declaration)) graph.link(start, done);
    // The arguments of a block with no instance are never evaluated, so their order may give way.
    const isVacant = isResource(declaration) && vacant?.has(declaration.id);
    const firm = new Set<string>();
    const idle: string[] = [];
    // A variable's users wait for its validation. The edge is soft, because a rule may read one of those users.
    const rules: string[] = [];
    for (const need of declaration.needs) {
      const isIdle = isVacant && need.kind === "value" && !declaration.expansionNeeds.includes(need.id);
      for (const node of awaited(need)) {
        if (isIdle) idle.push(node);
        else firm.add(node);
      }
      const validation = validationOf(declarations, need.id);
      if (validation) rules.push(validation.id);
    }
    // An action is planned after its callers. In an apply its invocations have their own places.
    const callers = (!work && isResource(declaration) && declaration.calls?.callers) || [];
    for (const id of callers) for (const node of awaited({ id, kind: "order" })) firm.add(node);
    for (const node of firm) graph.link(node, start);
    rows.linkDependent(start, declaration.needs);
    const join = rows.joins.get(declaration.id);
    if (join) declared.set(join, declaration);
    if (idle.length + rules.length === 0) continue;
    for (const before of new Set([...idle, ...rules])) edges.push({ before, after: start, strength: 0 });
  }
  rows.linkReferences(awaited);
  const invoked = invocations.map(({ invocation }) => ({
    node: objectKey(invocation),
    provider: formatProvider(invocation.provider),
  }));
  const users = [...uses, ...deletes.filter((it) => providerCalledBy(it) === "current")];
  for (const { node, provider } of users) graph.link(provider, node);
  closeAfterUsers(graph, declarations, users);
  checkLast(graph, declarations, operations, invoked, edges);
  const { edges: ordered = [], inheritances = new Map() } = work
    ? new Ordering(graph, operations, work.isolation, rows)
    : {};
  const outliving = destroying
    ? outliveProviders(graph, declarations, operations.filter(removesObject), invoked)
    : outliveFormerProviders(graph, declarations, operations);
  return { graph, edges: [...edges, ...rows.edges, ...ordered, ...outliving], inheritances, declared };
}

/** Closes each ephemeral block only after every resource that its value reaches through named values and providers. */
function closeAfterUsers(graph: Digraph, declarations: Declarations, uses: readonly ProviderUse[]): void {
  const ephemerals = [...declarations.values()].filter((declaration) => isResource(declaration, "ephemeral"));
  if (!ephemerals.length) return;
  const dependents = new Map<string, Declaration[]>([...declarations.keys()].map((id) => [id, []]));
  for (const declaration of declarations.values()) {
    for (const { id } of declaration.needs) dependents.get(id)?.push(declaration);
  }
  const passesOn = (declaration: Declaration): boolean =>
    !isResource(declaration) || isResource(declaration, "ephemeral");
  for (const ephemeral of ephemerals) {
    const close = closeNodeOf(ephemeral);
    const users = reachable<Declaration>([ephemeral], (it) => (passesOn(it) ? (dependents.get(it.id) ?? []) : []));
    const ids = new Set([...users].map(({ id }) => id));
    for (const user of users) {
      graph.link(user !== ephemeral && isResource(user, "ephemeral") ? closeNodeOf(user) : doneNodeOf(user), close);
    }
    for (const { node, provider } of uses) if (ids.has(provider)) graph.link(node, close);
  }
}

/** Puts the data sources of checks after all other operations, so that they see the world as the apply leaves it. */
function checkLast(
  graph: Digraph,
  declarations: Declarations,
  operations: readonly Operation[],
  invoked: readonly ProviderUse[],
  edges: SoftEdge[],
): void {
  const isProbe = ({ kind, address }: Operation): boolean => {
    const block = kind === "read" ? declarations.get(blockOf(address)) : undefined;
    return isResource(block) && block.resource.check !== undefined;
  };
  const probes = new Set(operations.filter(isProbe));
  if (!probes.size) return;
  for (const { node } of invoked) graph.link(node, BEFORE_CHECKS);
  for (const operation of operations) {
    if (probes.has(operation)) edges.push({ before: BEFORE_CHECKS, after: operation.node, strength: 0 });
    else graph.link(operation.node, BEFORE_CHECKS);
  }
}

const removesObject = ({ kind }: Operation): boolean => kind === "delete" || kind === "forget";

/** In a destroy, whatever configures a provider or opens an ephemeral resource is deleted or forgotten after its last call. */
function outliveProviders(
  graph: Digraph,
  declarations: Declarations,
  removals: readonly Operation[],
  invoked: readonly ProviderUse[],
): SoftEdge[] {
  const edges: SoftEdge[] = [];
  const needsOf = (id: string): string[] => declarations.get(id)?.needs.map((need) => need.id) ?? [];
  for (const declaration of declarations.values()) {
    if (declaration.kind !== "provider" && !isResource(declaration, "ephemeral")) continue;
    const sources = new Set(
      [...reachable([declaration.id], needsOf)].filter((id) => isResource(declarations.get(id), "managed")),
    );
    if (!sources.size) continue;
    const lastCall = closeNodeOf(declaration);
    for (const { node, provider } of invoked) if (provider === declaration.id) graph.link(node, lastCall);
    for (const operation of removals) {
      const { node, provider, address } = operation;
      if (provider === declaration.id && providerCalledBy(operation)) graph.link(node, lastCall);
      else if (provider !== declaration.id && sources.has(blockOf(address)))
        edges.push({ before: lastCall, after: node, strength: STRENGTH.provider });
    }
  }
  return edges;
}

/** In any other apply, the same holds for the deletes that go through a provider as it was. */
function outliveFormerProviders(
  graph: Digraph,
  declarations: Declarations,
  operations: readonly Operation[],
): SoftEdge[] {
  const routed = operations.filter((it) => providerCalledBy(it) === "former");
  return [...groupBy(routed, ({ provider }) => provider)].flatMap(([provider, calls]) => {
    const declaration = declarations.get(provider);
    if (declaration?.kind !== "provider") return [];
    const lastCall = closeNodeOf(declaration);
    for (const { node } of calls) graph.link(node, lastCall);
    const sources = keepSet(declarations, [provider]);
    return operations
      .filter((it) => (removesObject(it) || it.kind === "drop") && sources.has(blockOf(it.address)))
      .map(({ node }) => ({ before: lastCall, after: node, strength: STRENGTH.provider }));
  });
}
