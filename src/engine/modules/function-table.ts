import type { ProviderSource } from "../../config/address.js";
import type { Module } from "../../config/module.js";
import { toEncode } from "../../eval/functions/members.js";
import { noteUnrepeatable } from "../../eval/reuse.js";
import { ArgumentError, type FunctionDefinition, type ValueFunction } from "../../eval/scope.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Provider } from "../../providers/provider.js";
import type { FunctionSchema } from "../../providers/schema.js";
import { diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { CallExpression } from "../../syntax/tree.js";
import { tupleValue, unknownValue } from "../../values/construct.js";
import { pack } from "../../values/packed.js";
import { ValueError } from "../../values/path.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import type { FileReads } from "./file-reads.js";
import { FileWatch } from "./file-watch.js";

type Answer = Awaited<ReturnType<Provider["callFunction"]>>;

/** One evaluation, across its repetitions. */
interface Evaluation {
  pending: Promise<unknown>[];
  /** The results of impure calls. A repetition must get the same, or its provider calls would never be answered. */
  drawn?: Map<string, Value[]>;
  used?: Map<string, number>;
}

/**
 * The built-in functions and those of providers. Evaluation is synchronous and providers are not, so an
 * unanswered call gives an unknown value, and the evaluation is repeated once the answers have come.
 */
export class FunctionTable {
  readonly #answers = new Map<string, Answer | Promise<unknown>>();
  #current: Evaluation = { pending: [] };
  #watch?: FileWatch;

  constructor(
    private readonly builtIn: ReadonlyMap<string, FunctionDefinition>,
    private readonly schemas: Schemas,
    private readonly providerFor: (source: ProviderSource) => Promise<Provider>,
  ) {}

  /** From now on a file must give the same each time that it is read. */
  watchFiles(reads: FileReads): void {
    this.#watch = new FileWatch(this.builtIn, reads);
  }

  /** As `evaluate`, for an output, which may keep its planned value. */
  evaluateOutput(address: string, work: () => Value): Promise<Value> {
    return this.evaluate(() => this.#watch?.reads.outputValue(address, work) ?? work());
  }

  async evaluate<Result>(work: () => Result): Promise<Result> {
    const evaluation: Evaluation = { pending: [] };
    for (;;) {
      this.#current = evaluation;
      try {
        const result = work();
        if (!evaluation.pending.length) return result;
      } catch (caught) {
        if (!evaluation.pending.length) throw caught;
        diagnosticsOf(caught);
      } finally {
        this.#current = { pending: [] };
      }
      await Promise.all(evaluation.pending);
      evaluation.pending = [];
      evaluation.used = undefined;
    }
  }

  find(module: Module, expression: CallExpression): FunctionDefinition {
    const { name, nameRange } = expression;
    const builtIn = this.#watch?.find(expression) ?? this.builtIn.get(name);
    if (builtIn) return "impure" in builtIn && builtIn.impure ? this.#repeatable(name, builtIn) : builtIn;
    const [namespace, localName = "", functionName] = name.split("::");
    if (namespace !== "provider" || functionName === undefined) {
      return fail(
        "Unknown function",
        `There is no function "${name}".${didYouMean(name, this.builtIn.keys())}`,
        nameRange,
      );
    }
    const requirement = module.requirements.get(localName);
    const functions = requirement && !requirement.implied ? this.schemas.get(requirement.source)?.functions : undefined;
    if (!requirement || !functions) {
      return fail(
        "Unknown provider function",
        `List "${localName}" in this module's required_providers to call its functions.`,
        nameRange,
      );
    }
    const schema = functions.get(functionName);
    const detail = `Provider "${localName}" has no function "${functionName}".${didYouMean(functionName, functions.keys())}`;
    return schema
      ? this.#remote(requirement.source, functionName, schema)
      : fail("Unknown provider function", detail, nameRange);
  }

  #repeatable(name: string, definition: ValueFunction): ValueFunction {
    const call: ValueFunction["call"] = (values, type, scope) => {
      const evaluation = this.#current;
      evaluation.drawn ??= new Map();
      evaluation.used ??= new Map();
      const key = name + pack(tupleValue(values));
      const results = evaluation.drawn.get(key) ?? [];
      const position = evaluation.used.get(key) ?? 0;
      const result = results[position] ?? definition.call(values, type, scope);
      results[position] = result;
      evaluation.drawn.set(key, results);
      evaluation.used.set(key, position + 1);
      return result;
    };
    return { ...definition, call };
  }

  #remote(source: ProviderSource, name: string, schema: FunctionSchema): ValueFunction {
    const call = (values: readonly Value[]): Value => {
      const takesUnknown = (index: number): boolean =>
        (schema.parameters[index] ?? schema.variadic)?.allowUnknown === true;
      if (values.some((value, index) => !isWhollyKnown(value) && !takesUnknown(index)))
        return unknownValue(schema.returns);
      for (const value of values) toEncode(value);
      const key = `${source} ${name} ${pack(tupleValue(values))}`;
      const answer =
        this.#answers.get(key) ??
        this.providerFor(source)
          .then((provider) => provider.callFunction(name, values))
          .then((reply) => this.#answers.set(key, reply));
      if (answer instanceof Promise) {
        this.#answers.set(key, answer);
        this.#current.pending.push(answer);
        noteUnrepeatable();
        return unknownValue(schema.returns);
      }
      if ("value" in answer) return answer.value;
      throw answer.argument === undefined
        ? new ValueError(answer.error)
        : new ArgumentError(answer.argument, answer.error);
    };
    return { ...schema, call };
  }
}
