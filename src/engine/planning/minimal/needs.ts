import type { InstanceAddress, InstanceKey, ProviderAddress } from "../../../config/address.js";
import { formatInstance, formatProvider, formatResourceName } from "../../../config/address-text.js";
import { provisioningBodies } from "../../../config/blocks/provisioner.js";
import type { Condition, Repetition, Resource } from "../../../config/module.js";
import { providerBlockAt } from "../../../config/provider-resolution.js";
import { isResource, type ResourceDeclaration } from "../../../graph/declaration.js";
import { bodyTraversals } from "../../../providers/body-references.js";
import type { Expression } from "../../../syntax/tree.js";
import type { Type } from "../../../values/type.js";
import type { Expansion, Repeat } from "../../modules/expansion.js";
import type { ModuleInstance } from "../../modules/module-instance.js";
import { declarationOf } from "../../resources/stored-objects.js";
import type { Walk } from "../../walk/walk.js";
import { Place, referenceOf } from "./place.js";
import { expressionsIn, KEYS, type Part, type Placed, type Use, usesIn } from "./uses.js";

/** Named values that pass parts of each other on could otherwise ask for more and more of them. */
const DEEPEST_PART = 6;

const inConditions = (conditions: readonly Condition[]): Expression[] =>
  conditions.flatMap(({ condition, message }) => [condition, message]);

/** A value that becomes a set loses its keys, and its size then depends on its members. */
function holdsSet(type: Type | undefined): boolean {
  if (type?.kind === "list" || type?.kind === "map") return holdsSet(type.element);
  if (type?.kind === "object") return [...type.attributes.values()].some(holdsSet);
  return type?.kind === "tuple" ? type.elements.some(holdsSet) : type?.kind === "set";
}

const keyIn = ({ by }: Expansion, text: string): InstanceKey => (by === "count" ? Number(text) : text);

/**
 * Finds the instances that others need, however indirectly, once a walk has planned them. It follows all that makes one
 * declaration wait for another, but instance by instance. Where it cannot tell which instance, it takes them all.
 */
export class Needs {
  readonly #found = new Set<string>();
  readonly #seen = new Set<string>();
  /** A chain of needs may be longer than the call stack is deep. */
  readonly #pending: (() => void)[] = [];
  /** By named value. */
  readonly #exhausted = new Map<string, Set<Expression>>();
  readonly #repeats = new Map<Expansion, ReadonlyMap<InstanceKey, Repeat>>();

  constructor(
    private readonly walk: Walk,
    /** The instances that an earlier round has written or read. Their values hold, whatever they came from. */
    private readonly settled: ReadonlySet<string>,
  ) {}

  /** The addresses of all that was added, and of all that it needs. */
  all(): ReadonlySet<string> {
    for (let work = this.#pending.pop(); work; work = this.#pending.pop()) work();
    return this.#found;
  }

  /** An instance that the configuration lacks needs only what decides that, and what its delete goes by. */
  addInstance(address: InstanceAddress, provider?: ProviderAddress): void {
    const declaration = declarationOf(this.walk.context, address);
    if (provider) this.addProvider(provider);
    if (!declaration) return;
    let module = this.walk.evaluator.root;
    for (const { name, key } of address.module) {
      const child = module.calls.get(name)?.instances.get(key);
      if (!child) {
        this.#call(module, name, [KEYS]);
        return;
      }
      module = child;
    }
    const { resource } = declaration;
    const repeat = this.#repeatOf(module, resource, address.key);
    if (repeat) this.#instance(module, declaration, repeat);
    else {
      this.#block(module, resource, [KEYS]);
      const by = resource.count ? "count" : resource.forEach && "for_each";
      this.#followAll(this.#place(module, { by, key: address.key }), resource.destroyedWith);
    }
  }

  /** Every instance of a block, in every instance of its module. */
  addBlock(id: string): void {
    const declaration = this.walk.context.declarations.get(id);
    if (!isResource(declaration)) return;
    this.#once(`block ${id}`, () => {
      for (const module of this.walk.evaluator.instancesOf(declaration.module))
        this.#block(module, declaration.resource, []);
    });
  }

  #once(name: string, work: () => void): void {
    if (this.#seen.has(name)) return;
    this.#seen.add(name);
    this.#pending.push(work);
  }

  #place(module: ModuleInstance, repeat?: Repeat): Place {
    return new Place(this.walk.evaluator, module, repeat);
  }

  #follow(place: Place, placed: Placed, exhausted?: Set<Expression>): void {
    for (const use of usesIn(placed, place, exhausted)) this.#use(place.module, use);
  }

  #followAll(place: Place, expressions: readonly (Expression | undefined)[], bound?: readonly string[]): void {
    for (const expression of expressions) if (expression) this.#follow(place, { expression, bound });
  }

  #use(module: ModuleInstance, { traversal, part: whole }: Use, isOrder = false): void {
    const reference = referenceOf(traversal);
    const part = whole.slice(reference?.consumed).slice(0, DEEPEST_PART);
    if (reference?.kind === "variable") this.#variable(module, reference.name, part);
    if (reference?.kind === "module") this.#call(module, reference.name, part, isOrder);
    if (reference?.kind === "local") {
      const expression = module.node.module.locals.get(reference.name)?.expression;
      this.#value(`${module.prefix}local.${reference.name}`, this.#place(module), expression, part);
    }
    const resource =
      reference?.kind === "resource" && module.node.module.resources.get(formatResourceName(reference.resource));
    if (resource) this.#block(module, resource, part);
  }

  #order(module: ModuleInstance, dependsOn: Resource["dependsOn"]): void {
    for (const expression of dependsOn)
      for (const use of usesIn({ expression }, this.#place(module))) this.#use(module, use, true);
  }

  #value(name: string, place: Place, expression: Expression | undefined, wanted: Part, type?: Type): void {
    if (!expression) return;
    const part = holdsSet(type) ? [] : wanted;
    const exhausted = this.#exhausted.get(name) ?? new Set();
    this.#exhausted.set(name, exhausted);
    this.#once(`${name} ${JSON.stringify(part)}`, () => this.#follow(place, { expression, part }, exhausted));
  }

  #variable(module: ModuleInstance, name: string, part: Part): void {
    const { parent, node, prefix, repeat } = module;
    const variable = node.module.variables.get(name);
    if (!variable) return;
    const id = `${prefix}var.${name}`;
    this.#once(id, () => this.#followAll(this.#place(module), inConditions(variable.validations)));
    const given = node.call?.arguments.get(name)?.expression;
    if (parent) this.#value(id, this.#place(parent, repeat), given, part, variable.constraint?.type);
  }

  #output(module: ModuleInstance, name: string, part: Part): void {
    const output = module.node.module.outputs.get(name);
    if (!output) return;
    const id = `${module.prefix}output.${name}`;
    this.#once(id, () => {
      this.#order(module, output.dependsOn);
      this.#followAll(this.#place(module), inConditions(output.preconditions));
    });
    this.#value(id, this.#place(module), output.expression, part, output.constraint?.type);
  }

  /** What decides the keys of a block or call, and with a `key` what gives that instance its `each.value`. */
  #expansion(module: ModuleInstance, name: string, { count, forEach }: Repetition, key?: InstanceKey): void {
    const [id, place] = [`${module.prefix}${name} (expand)`, this.#place(module)];
    this.#module(module);
    this.#value(id, place, count, []);
    this.#value(id, place, forEach, [KEYS]);
    if (key !== undefined) this.#value(id, place, forEach, typeof key === "string" ? [key] : []);
  }

  /** What all that lies in a module instance needs. */
  #module({ parent, node: { call }, prefix, repeat }: ModuleInstance): void {
    if (!parent || !call) return;
    this.#once(prefix, () => {
      this.#expansion(parent, `module.${call.name}`, call, repeat.key);
      this.#order(parent, call.dependsOn);
    });
  }

  /** With `isOrder` and no output named, it stands for all that the instances hold. */
  #call(module: ModuleInstance, name: string, part: Part, isOrder = false): void {
    this.#once(`${module.prefix}module.${name} ${JSON.stringify(part)} ${isOrder}`, () => {
      const [call, expanded] = [module.node.module.calls.get(name), module.calls.get(name)];
      if (call) this.#expansion(module, `module.${name}`, call);
      if (!expanded) return;
      const { expansion, instances } = expanded;
      const [key, output, ...rest] = expansion.by ? part : [undefined, ...part];
      if (key === KEYS) return;
      const chosen =
        key === undefined || expansion.unknown ? instances.values() : [instances.get(keyIn(expansion, key))];
      for (const child of chosen) {
        if (!child) continue;
        this.#module(child);
        const { outputs, resources, calls } = child.node.module;
        for (const it of typeof output === "string" ? [output] : outputs.keys())
          this.#output(child, it, typeof output === "string" ? (rest as Part) : []);
        if (!isOrder || output !== undefined) continue;
        for (const resource of resources.values()) if (resource.check === undefined) this.#block(child, resource, []);
        for (const inner of calls.keys()) this.#call(child, inner, [], true);
        for (const it of child.node.module.variables.keys()) this.#variable(child, it, []);
      }
    });
  }

  #repeatOf(module: ModuleInstance, resource: Resource, key: InstanceKey): Repeat | undefined {
    const expansion = module.resources.get(formatResourceName(resource))?.expansion;
    if (!expansion) return undefined;
    const byKey = this.#repeats.get(expansion) ?? new Map(expansion.repeats.map((repeat) => [repeat.key, repeat]));
    this.#repeats.set(expansion, byKey);
    return byKey.get(key);
  }

  #block(module: ModuleInstance, resource: Resource, [first]: Part): void {
    const name = formatResourceName(resource);
    const key = (resource.count ?? resource.forEach) ? first : undefined;
    this.#once(`${module.prefix}${name} ${JSON.stringify(key)}`, () => {
      this.#expansion(module, name, resource);
      const expansion = module.resources.get(name)?.expansion;
      const declaration = declarationOf(this.walk.context, module.addressOf(resource, undefined));
      if (!expansion || !declaration || key === KEYS) return;
      const chosen = key === undefined ? expansion.repeats : [this.#repeatOf(module, resource, keyIn(expansion, key))];
      for (const repeat of chosen) if (repeat) this.#instance(module, declaration, repeat);
    });
  }

  #instance(module: ModuleInstance, declaration: ResourceDeclaration, repeat: Repeat): void {
    const { resource, provider } = declaration;
    const address = formatInstance(module.addressOf(resource, repeat.key));
    if (this.#found.has(address) || this.settled.has(address)) return;
    this.#found.add(address);
    this.#pending.push(() => {
      const place = this.#place(module, repeat);
      const schema = this.walk.context.schemas.get(provider.source)?.[resource.mode].get(resource.type);
      for (const placed of schema ? expressionsIn(resource.body, schema.block) : []) this.#follow(place, placed);
      this.#followAll(place, [
        ...resource.replaceTriggeredBy,
        ...resource.destroyedWith,
        ...inConditions([...resource.preconditions, ...resource.postconditions]),
        ...provisioningBodies(resource).flatMap((body) => bodyTraversals(body)),
      ]);
      this.#expansion(module, formatResourceName(resource), resource, repeat.key);
      this.#once(`${module.prefix}${formatResourceName(resource)} (all)`, () => this.#common(module, declaration));
    });
  }

  /** What is the same for all instances of a block in one module instance. */
  #common(module: ModuleInstance, declaration: ResourceDeclaration): void {
    const { context, evaluator } = this.walk;
    const { id, resource, provider, imports } = declaration;
    this.addProvider(provider);
    this.#order(module, resource.dependsOn);
    this.#once(`imports ${id}`, () => {
      for (const { holder, to, id: importId, identity, forEach } of imports) {
        const written = [importId, identity, forEach, to.key, ...to.module.map(({ key }) => key)];
        for (const instance of evaluator.instancesOf(holder)) this.#followAll(this.#place(instance), written, ["each"]);
      }
    });
    // A change of any instance of these puts the read off, whichever instance the data source names.
    for (const blocker of resource.mode === "data" ? context.ancestry.readBlockers(declaration) : []) {
      const other = context.declarations.get(blocker);
      if (isResource(other) && other.module === module.node) this.#block(module, other.resource, []);
      else this.addBlock(blocker);
    }
  }

  addProvider(address: ProviderAddress): void {
    const { context, evaluator } = this.walk;
    const id = formatProvider(address);
    this.#once(id, () => {
      const block = providerBlockAt(context.configuration.root, address);
      const [declaration, schema] = [context.declarations.get(id), context.schemas.get(address.source)?.provider];
      if (!block || !declaration || !schema) return;
      const [module = evaluator.root] = evaluator.instancesOf(declaration.module);
      for (const placed of expressionsIn(block.body, schema)) this.#follow(this.#place(module), placed);
    });
  }
}
