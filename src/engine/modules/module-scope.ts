import { formatResourceName } from "../../config/address-text.js";
import type { Resource } from "../../config/module.js";
import { parseReference, type Reference } from "../../config/reference.js";
import type { KeptWork } from "../../eval/kept-work.js";
import type { FunctionDefinition, Scope } from "../../eval/scope.js";
import { type FormerShape, provenBy } from "../../graph/former-shape.js";
import { keyIn } from "../../graph/references.js";
import { fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { CallExpression, Traversal } from "../../syntax/tree.js";
import { objectValue, stringValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { EPHEMERAL, type Value } from "../../values/value.js";
import type { DeclaredView } from "./declared-view.js";
import { type Expansion, gather, keyValue, ONCE, type Repeat } from "./expansion.js";
import type { ModuleInstance } from "./module-instance.js";

/** What every scope of a walk shares. */
export interface Surroundings {
  readonly policy: { readonly former?: FormerShape; readonly isApplying: boolean };
  /** The values of `path.root`, `path.cwd`, `terraform.workspace` and `terraform.applying`. */
  readonly constants: ReadonlyMap<string, Value>;
  readonly keptWork?: KeptWork;
  instanceValue(instance: ModuleInstance, resource: Resource, repeat: Repeat): Value;
  /** Those of a block's instances that expressions see. */
  visible(instance: ModuleInstance, resource: Resource, expansion: Expansion): Expansion;
  /** Set during the second try of an expression. */
  readonly declaredView?: DeclaredView;
  findFunction(instance: ModuleInstance, call: CallExpression): FunctionDefinition;
}

const references = new WeakMap<Traversal, Reference>();

/** What an expression sees from one instance of a block in one module instance. */
export class ModuleScope implements Scope {
  readonly assumed?: Scope["assumed"];
  readonly keptWork?: KeptWork;
  readonly fileView?: object;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly instance: ModuleInstance,
    private readonly repeat: Repeat = ONCE,
    private readonly self?: Value,
  ) {
    const { former } = surroundings.policy;
    if (former?.conditions.size) this.assumed = (condition) => provenBy(former, instance.prefix, condition);
    // What is assumed differs between module instances, and no reference shows that.
    else this.keptWork = surroundings.keptWork;
    // The instances of a block wait for the same things, but what has `self` comes after the instance's own write.
    if (!self) this.fileView = repeat.by ? instance : this;
  }

  resolve(traversal: Traversal): { readonly value: Value; readonly consumed: number } {
    let reference = references.get(traversal);
    if (!reference) {
      reference = parseReference(traversal);
      references.set(traversal, reference);
    }
    const value =
      this.surroundings.declaredView?.valueOf(this.instance, reference) ?? this.#valueOf(reference, traversal);
    return { value, consumed: reference.consumed };
  }

  findFunction(call: CallExpression): FunctionDefinition {
    return this.surroundings.findFunction(this.instance, call);
  }

  #valueOf(reference: Reference, { steps }: Traversal): Value {
    const { instance } = this;
    const { module, children } = instance.node;
    switch (reference.kind) {
      case "variable":
        if (!module.variables.has(reference.name))
          undeclared("input variable", reference.name, module.variables, reference);
        return instance.variables.get(reference.name) ?? unknownValue();
      case "local":
        if (!module.locals.has(reference.name)) undeclared("local value", reference.name, module.locals, reference);
        return instance.locals.get(reference.name) ?? unknownValue();
      case "resource": {
        const name = formatResourceName(reference.resource);
        return this.#resource(
          name,
          module.resources.get(name) ?? undeclared("resource", name, module.resources, reference),
        );
      }
      case "module":
        if (!children.has(reference.name)) undeclared("module call", reference.name, children, reference);
        return this.#call(reference.name, keyIn(steps[reference.consumed]));
      case "self":
        return (
          this.self ?? fail('Invalid use of "self"', "Only provisioners and postconditions have it.", reference.range)
        );
      case "count":
      case "each":
        return this.#repetition(`${reference.kind}.${reference.name}`, reference);
      case "path":
      case "terraform":
        return this.#constant(`${reference.kind}.${reference.name}`, reference);
    }
  }

  #resource(name: string, resource: Resource): Value {
    const block = this.instance.resources.get(name);
    const marks = resource.mode === "ephemeral" ? EPHEMERAL : 0;
    if (!block || block.expansion.unknown) return withMarks(unknownValue(), marks);
    block.value ??= gather(this.surroundings.visible(this.instance, resource, block.expansion), (repeat) =>
      withMarks(this.surroundings.instanceValue(this.instance, resource, repeat), marks),
    );
    return block.value;
  }

  /**
   * In an apply, what names one instance runs while the others still set their outputs. It sees that instance alone,
   * since gathering all N anew for each of N users would cost their square.
   */
  #call(name: string, named: string | undefined): Value {
    const call = this.instance.calls.get(name);
    if (!call) return unknownValue();
    if (named !== undefined && this.surroundings.policy.isApplying) {
      const child = call.instances.get(call.expansion.by === "count" ? Number(named) : named);
      if (child && String(child.repeat.key) === named) {
        child.alone ??= objectValue([[named, outputsOf(child)]]);
        return child.alone;
      }
    }
    call.value ??= gather(call.expansion, ({ key }) => outputsOf(call.instances.get(key)));
    return call.value;
  }

  #repetition(name: string, { range }: Reference): Value {
    const { by, key, value } = this.repeat;
    if (!["count.index", "each.key", "each.value"].includes(name)) {
      fail(`There is no ${name}`, "Use count.index, each.key or each.value.", range);
    }
    const needed = name === "count.index" ? "count" : "for_each";
    if (by !== needed) fail(`Invalid use of ${name}`, `It exists only inside a block that has ${needed}.`, range);
    return name === "each.value" ? (value ?? unknownValue()) : keyValue(by, key);
  }

  #constant(name: string, { range }: Reference): Value {
    if (name === "path.module") return stringValue(this.instance.node.module.directory);
    const { constants } = this.surroundings;
    const known = ["path.module", ...constants.keys()];
    return (
      constants.get(name) ??
      fail(`There is no ${name}`, didYouMean(name, known).trim() || `Use ${known.join(", ")}.`, range)
    );
  }
}

function outputsOf(instance: ModuleInstance | undefined): Value {
  const names = [...(instance?.node.module.outputs.keys() ?? [])];
  return objectValue(names.map((name) => [name, instance?.outputs.get(name) ?? unknownValue()]));
}

function undeclared(what: string, name: string, declared: ReadonlyMap<string, unknown>, { range }: Reference): never {
  return fail(
    `Reference to undeclared ${what}`,
    `This module declares no ${what} "${name}".${didYouMean(name, declared.keys())}`,
    range,
  );
}
