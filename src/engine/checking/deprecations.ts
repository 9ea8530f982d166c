// Warns where a value is used that comes from a deprecated attribute, block, resource type or output.
import { formatResourceName } from "../../config/address-text.js";
import { connectionsOf } from "../../config/credentials.js";
import type { Condition, ModuleNode, Repetition, Resource } from "../../config/module.js";
import { providerBlockAt, resolveProvider } from "../../config/provider-resolution.js";
import { parseReference, type Reference } from "../../config/reference.js";
import type { Declaration } from "../../graph/declaration.js";
import { warnsOfDeprecation } from "../../graph/references.js";
import { layoutOf } from "../../providers/body-layout.js";
import { CONNECTION_SCHEMA, PROVISIONER_SCHEMAS } from "../../providers/provisioner-schemas.js";
import type { BlockSchema } from "../../providers/schema.js";
import { type Diagnostic, diagnosticsOf, warning } from "../../syntax/diagnostic.js";
import type { Body, Expression } from "../../syntax/tree.js";
import type { CommandContext } from "../walk/command-context.js";
import {
  collectionOf,
  deprecatedParts,
  follow,
  memberOf,
  noticesIn,
  objectOf,
  type Parts,
  type PartsLookup,
  partsOfSchema,
  withParts,
} from "./deprecated-parts.js";

type Subject = Pick<CommandContext, "configuration" | "declarations" | "schemas">;

/**
 * As in Terraform, `validate` passes over what only a plan looks into: conditions, a module's variables, and the
 * instances of a block that has `count` or `for_each`.
 */
export function deprecationWarnings(subject: Subject, isForPlan: boolean): Diagnostic[] {
  const search = new DeprecationSearch(subject, isForPlan);
  const declarations = [...subject.declarations.values()];
  if (declarations.some((it) => search.isSource(it))) for (const declaration of declarations) search.visit(declaration);
  return search.warnings;
}

class DeprecationSearch {
  readonly warnings: Diagnostic[] = [];
  readonly #schemaParts = new Map<BlockSchema, Parts>();
  readonly #moduleParts = new Map<ModuleNode, Parts>();
  /** What each local, module argument and module output hands on, by the module whose expression it is. */
  readonly #handedOn = new Map<ModuleNode, Map<Expression, Parts>>();

  constructor(
    private readonly subject: Subject,
    private readonly isForPlan: boolean,
  ) {}

  /** Whether a notice can come from it. Where none can, no expression needs a look. */
  isSource(declaration: Declaration): boolean {
    if (declaration.kind === "output") return Boolean(declaration.output.deprecated);
    return (
      declaration.kind === "resource" && this.#partsOfObject(declaration.module, declaration.resource) !== undefined
    );
  }

  visit(declaration: Declaration): void {
    const node = declaration.module;
    const lookUp = this.#lookUpIn(node);
    switch (declaration.kind) {
      case "local":
        this.#handOn(node, declaration.local.expression);
        break;
      case "variable":
        this.#argumentOf(node, declaration.variable.name);
        break;
      case "call":
        this.#inInstances(node, declaration.call);
        break;
      case "output":
        // An output that is deprecated itself is there to hand such a value on.
        if (!declaration.output.deprecated) {
          if (node.parent) this.#handOn(node, declaration.output.expression);
          else this.#use(node, declaration.output.expression, lookUp);
        }
        this.#useConditions(node, declaration.output.preconditions, lookUp);
        break;
      case "check":
        this.#useConditions(node, declaration.check.assertions, lookUp);
        break;
      case "resource":
        this.#useResource(node, declaration.resource, declaration.id);
        break;
      case "provider": {
        const body = providerBlockAt(this.subject.configuration.root, declaration.address)?.body;
        const schema = this.subject.schemas.get(declaration.address.source)?.provider;
        if (body && schema) this.#useBody(node, body, schema, lookUp, declaration.id);
        break;
      }
    }
  }

  #warn(node: ModuleNode, notices: readonly string[], { range }: Expression, address?: string): void {
    if (!warnsOfDeprecation(node)) return;
    for (const notice of notices) this.warnings.push({ ...warning("Deprecated value used", notice, range), address });
  }

  /** The whole value is used, with all that is in it. An object or a list that is written out is told item by item. */
  #use(node: ModuleNode, expression: Expression, lookUp: PartsLookup, address?: string): void {
    if (expression.kind === "object") for (const { value } of expression.items) this.#use(node, value, lookUp, address);
    else if (expression.kind === "tuple") for (const item of expression.items) this.#use(node, item, lookUp, address);
    else this.#warn(node, noticesIn(deprecatedParts(expression, lookUp)), expression, address);
  }

  /** A value that is only handed on draws a warning if it is deprecated itself. Its members do where they are used. */
  #handOn(node: ModuleNode, expression: Expression, lookUp = (): PartsLookup => this.#lookUpIn(node)): Parts {
    const known = this.#handedOn.get(node) ?? new Map<Expression, Parts>();
    this.#handedOn.set(node, known);
    if (known.has(expression)) return known.get(expression);
    // A circle of references ends here.
    known.set(expression, undefined);
    const parts = deprecatedParts(expression, lookUp());
    this.#warn(node, parts?.notices ?? [], expression);
    known.set(expression, parts && { ...parts, notices: [] });
    return known.get(expression);
  }

  #argumentOf({ parent, call }: ModuleNode, name: string): Parts {
    const expression = call?.arguments.get(name)?.expression;
    if (call?.ignoreNestedDeprecations) return undefined;
    return parent && call && expression && this.#handOn(parent, expression, () => this.#inInstances(parent, call));
  }

  /** What the expressions inside a block see, with its `each`. */
  #inInstances(node: ModuleNode, { count, forEach }: Repetition): PartsLookup {
    if (count) this.#handOn(node, count);
    const collection = forEach && this.#handOn(node, forEach);
    const each = this.isForPlan ? objectOf([["value", memberOf(collection)]]) : undefined;
    return withParts(this.#lookUpIn(node), new Map([["each", each]]));
  }

  #useConditions(node: ModuleNode, conditions: readonly Condition[], lookUp: PartsLookup): void {
    for (const { condition } of this.isForPlan ? conditions : []) this.#use(node, condition, lookUp);
  }

  #useResource(node: ModuleNode, resource: Resource, address: string): void {
    const lookUp = this.#inInstances(node, resource);
    const schema = this.#schemaOf(node, resource);
    if (schema) this.#useBody(node, resource.body, schema, lookUp, address);
    for (const { type, body } of resource.provisioners)
      this.#useBody(node, body, PROVISIONER_SCHEMAS[type], lookUp, address);
    for (const body of connectionsOf(resource)) this.#useBody(node, body, CONNECTION_SCHEMA, lookUp, address);
    this.#useConditions(node, [...resource.preconditions, ...resource.postconditions], lookUp);
  }

  #useBody(node: ModuleNode, body: Body, block: BlockSchema, lookUp: PartsLookup, address: string): void {
    const layout = layoutOf(body, block);
    for (const { expression } of layout.arguments.values()) this.#use(node, expression, lookUp, address);
    for (const { schema, sources } of layout.groups.values()) {
      for (const { body: inner, repetition } of sources) {
        const iterator = repetition && objectOf([["value", memberOf(deprecatedParts(repetition.forEach, lookUp))]]);
        const inside = repetition ? withParts(lookUp, new Map([[repetition.iterator, iterator]])) : lookUp;
        this.#useBody(node, inner, schema.block, inside, address);
      }
    }
  }

  #lookUpIn(node: ModuleNode): PartsLookup {
    return (traversal) => {
      try {
        const reference = parseReference(traversal);
        return follow(this.#partsOf(node, reference), traversal.steps.slice(reference.consumed));
      } catch (caught) {
        // The declaration that holds a malformed reference has reported it.
        diagnosticsOf(caught);
        return undefined;
      }
    };
  }

  #partsOf(node: ModuleNode, reference: Reference): Parts {
    switch (reference.kind) {
      case "local": {
        const local = node.module.locals.get(reference.name);
        return local && this.#handOn(node, local.expression);
      }
      case "variable":
        return this.isForPlan ? this.#argumentOf(node, reference.name) : undefined;
      case "module": {
        const child = node.children.get(reference.name);
        return child?.call && this.#repeated(child.call, this.#partsOfModule(child));
      }
      case "resource": {
        const resource = node.module.resources.get(formatResourceName(reference.resource));
        return resource && this.#repeated(resource, this.#partsOfObject(node, resource));
      }
      default:
        return undefined;
    }
  }

  #partsOfModule(child: ModuleNode): Parts {
    if (!this.#moduleParts.has(child)) {
      const outputs = [...child.module.outputs.values()].map(({ name, deprecated, expression }): [string, Parts] => [
        name,
        deprecated ? { notices: [deprecated] } : this.#handOn(child, expression),
      ]);
      this.#moduleParts.set(child, objectOf(outputs));
    }
    return this.#moduleParts.get(child);
  }

  #partsOfObject(node: ModuleNode, resource: Resource): Parts {
    const schema = this.#schemaOf(node, resource);
    if (schema && !this.#schemaParts.has(schema))
      this.#schemaParts.set(schema, partsOfSchema(schema, resource.type, this.isForPlan));
    return schema && this.#schemaParts.get(schema);
  }

  #repeated({ count, forEach }: Repetition, instance: Parts): Parts {
    if (!count && !forEach) return instance;
    return this.isForPlan ? collectionOf(instance) : undefined;
  }

  #schemaOf(node: ModuleNode, { provider, mode, type }: Resource): BlockSchema | undefined {
    return this.subject.schemas.get(resolveProvider(node, provider).source)?.[mode].get(type)?.block;
  }
}
