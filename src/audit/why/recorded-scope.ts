import type { InstanceAddress, InstanceKey, ModuleAddress } from "../../config/address.js";
import { formatModule, formatResourceName } from "../../config/address-text.js";
import type { ModuleNode, Repetition, Variable } from "../../config/module.js";
import { parseReference, type Reference } from "../../config/reference.js";
import { expand, gather } from "../../engine/modules/expansion.js";
import { tryEvaluate } from "../../eval/evaluate.js";
import { builtInFunctions } from "../../eval/functions/library.js";
import type { FunctionDefinition, Scope } from "../../eval/scope.js";
import { applyConstraint } from "../../eval/type-constraint.js";
import { attempt } from "../../history/attempt.js";
import type { CallExpression, Expression, Traversal } from "../../syntax/tree.js";
import { numberValue, objectValue, stringValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { toSafeInteger } from "../../values/number.js";
import { isMapping, SENSITIVE, type Value } from "../../values/value.js";
import type { Moment } from "./moment.js";

/** Today's disk says nothing of what these read at the time. */
export const readsFiles = (name: string): boolean => /^(core::)?(file|templatefile$)/.test(name);

const UNKNOWN_RESULT: FunctionDefinition = { evaluateCall: () => unknownValue() };
let functions: ReadonlyMap<string, FunctionDefinition> | undefined;

export function keyOf(value: Value | undefined): string | number | undefined {
  if (value?.kind === "number") return toSafeInteger(value.value);
  return value?.kind === "string" ? value.value : undefined;
}

/** The key of a block's instance, of the kind that the block uses. */
export const instanceKey = ({ count }: Repetition, key: string | number): string | number =>
  count ? Number(key) : String(key);

const orUnknown = (work: () => Value | undefined): Value => attempt(work) ?? unknownValue();

interface RecordedModule {
  readonly moment: Moment;
  readonly node: ModuleNode;
  readonly module: ModuleAddress;
  /** The scope of the call that made this module instance. */
  readonly caller?: RecordedScope;
  readonly values: Map<string, Value>;
  readonly children: Map<string, RecordedScope>;
}

/**
 * A module instance as the journal has it. Unlike a walk it evaluates only what it is asked for, so a question
 * costs its chain and not the whole configuration. What the journal lacks is unknown.
 */
export class RecordedScope implements Scope {
  constructor(
    readonly instance: RecordedModule,
    readonly repeat?: { readonly repetition: Repetition; readonly key: InstanceKey },
  ) {}

  static root(moment: Moment): RecordedScope {
    const node = moment.inputs.configuration.root;
    return new RecordedScope({ moment, node, module: [], values: new Map(), children: new Map() });
  }

  /** What the addresses of its declarations begin with. */
  get prefix(): string {
    return this.instance.caller ? `${formatModule(this.instance.module)}.` : "";
  }

  within(repetition: Repetition, key: InstanceKey): RecordedScope {
    return new RecordedScope(this.instance, { repetition, key });
  }

  child(name: string, key: InstanceKey): RecordedScope | undefined {
    const node = this.instance.node.children.get(name);
    if (!node?.call) return undefined;
    const module: ModuleAddress = [...this.instance.module, { name, key }];
    const caller = this.within(node.call, key);
    const child =
      this.instance.children.get(formatModule(module)) ??
      new RecordedScope({ ...this.instance, node, module, caller, values: new Map(), children: new Map() });
    this.instance.children.set(formatModule(module), child);
    return child;
  }

  descendant(module: ModuleAddress): RecordedScope | undefined {
    return module.reduce<RecordedScope | undefined>((scope, { name, key }) => scope?.child(name, key), this);
  }

  /** None where they are not known. */
  keysOf(repetition: Repetition): InstanceKey[] {
    const expansion = attempt(() => expand(repetition, this));
    return expansion && !expansion.unknown ? expansion.repeats.map(({ key }) => key) : [];
  }

  evaluate(expression: Expression): Value {
    return orUnknown(() => tryEvaluate(expression, this));
  }

  variable(variable: Variable): Value {
    const { name, constraint, nullable, sensitive } = variable;
    const { caller, node, moment } = this.instance;
    return this.#named(`var.${name}`, () => {
      const argument = node.call?.arguments.get(name)?.expression;
      const given = caller
        ? argument && caller.evaluate(argument)
        : (moment.inputs.variables.get(name) ?? unknownValue());
      const value = given && (given.kind !== "null" || nullable) ? given : variable.default;
      return value && withMarks(constraint ? applyConstraint(value, constraint) : value, sensitive ? SENSITIVE : 0);
    });
  }

  local(name: string): Value {
    const local = this.instance.node.module.locals.get(name);
    return this.#named(`local.${name}`, () => local && this.evaluate(local.expression));
  }

  output(name: string): Value {
    const output = this.instance.node.module.outputs.get(name);
    return this.#named(
      `output.${name}`,
      () => output && withMarks(this.evaluate(output.expression), output.sensitive ? SENSITIVE : 0),
    );
  }

  eachValue(): Value {
    const { repetition: { forEach } = {}, key } = this.repeat ?? {};
    const all =
      forEach &&
      this.#remembered(`for_each ${forEach.range.file.name} ${forEach.range.start}`, () => this.evaluate(forEach));
    if (all?.kind === "set") return stringValue(String(key));
    return (all && isMapping(all) ? all.entries.get(String(key)) : undefined) ?? unknownValue();
  }

  findFunction({ name }: CallExpression): FunctionDefinition {
    functions ??= builtInFunctions({ directory: ".", now: Date.now, pure: true });
    return (readsFiles(name) ? undefined : functions.get(name)) ?? UNKNOWN_RESULT;
  }

  resolve(traversal: Traversal): { readonly value: Value; readonly consumed: number } {
    const reference = parseReference(traversal);
    const { consumed } = reference;
    const call = reference.kind === "module" ? this.instance.node.children.get(reference.name)?.call : undefined;
    // Two modules may use each other's outputs, so one output must not need them all.
    if (reference.kind === "module" && reference.output !== undefined && call) {
      const step = traversal.steps[consumed];
      const key = step?.kind === "index" ? keyOf(step.key) : undefined;
      if ((key !== undefined) === Boolean(call.count ?? call.forEach)) {
        const child = this.child(reference.name, key === undefined ? key : instanceKey(call, key));
        return {
          value: child?.output(reference.output) ?? unknownValue(),
          consumed: consumed + (key === undefined ? 1 : 2),
        };
      }
    }
    return { value: orUnknown(() => this.#valueOf(reference)), consumed };
  }

  #valueOf(reference: Reference): Value | undefined {
    const { node, module } = this.instance;
    const key = this.repeat?.key;
    switch (reference.kind) {
      case "variable": {
        const variable = node.module.variables.get(reference.name);
        return variable && this.variable(variable);
      }
      case "local":
        return this.local(reference.name);
      case "resource":
        return this.#remembered(formatResourceName(reference.resource), () =>
          this.#block({ ...reference.resource, module }),
        );
      case "module":
        return this.#remembered(`module.${reference.name}`, () => this.#call(reference.name));
      case "count":
        return typeof key === "number" ? numberValue(key) : undefined;
      case "each":
        return reference.name === "key" ? stringValue(String(key)) : this.eachValue();
      case "path":
        return reference.name === "cwd"
          ? undefined
          : stringValue(reference.name === "root" ? "." : node.module.directory);
      case "terraform":
        return reference.name === "workspace" ? stringValue(this.instance.moment.run.workspace) : undefined;
      default:
        return undefined;
    }
  }

  #block(block: InstanceAddress): Value | undefined {
    const { moment, node } = this.instance;
    const resource = node.module.resources.get(formatResourceName(block));
    return resource && gather(expand(resource, this), ({ key }) => moment.object({ ...block, key }) ?? unknownValue());
  }

  #call(name: string): Value | undefined {
    const { call, module } = this.instance.node.children.get(name) ?? {};
    const outputsOf = (child: RecordedScope | undefined): Value =>
      objectValue(
        [...(module?.outputs.keys() ?? [])].map((output) => [output, child?.output(output) ?? unknownValue()]),
      );
    return call && gather(expand(call, this), ({ key }) => outputsOf(this.child(name, key)));
  }

  #named(name: string, work: () => Value | undefined): Value {
    return this.#remembered(name, () => {
      const value = work();
      return value && this.instance.moment.marked(this.prefix + name, value);
    });
  }

  #remembered(name: string, work: () => Value | undefined): Value {
    const { values } = this.instance;
    // While it is being worked out, a reference to it is a cycle.
    if (!values.has(name)) values.set(name, unknownValue()).set(name, orUnknown(work));
    return values.get(name) ?? unknownValue();
  }
}
