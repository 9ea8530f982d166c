import type { Module, Variable } from "../../config/module.js";
import { parseTestReference } from "../../config/reference.js";
import type { TestReference } from "../../config/tests/names.js";
import type { RunBlock } from "../../config/tests/run-block.js";
import type { TestFile } from "../../config/tests/test-file.js";
import type { Assignment, GivenValue } from "../../config/variable-sources.js";
import { evaluate } from "../../eval/evaluate.js";
import { failAbout } from "../../eval/involved-values.js";
import { constantScope, type FunctionDefinition, type Scope } from "../../eval/scope.js";
import { DiagnosticError, diagnosticsOf, error, fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Attribute } from "../../syntax/tree.js";
import { withoutMarks } from "../../values/marks.js";
import { holdsAny, textsIn } from "../../values/secret-texts.js";
import { dynamicType, listType } from "../../values/type.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { variableValue } from "../modules/value-rules.js";

/** A mistake in the file's own variables or providers, and so in no run. */
export class FileMistake extends DiagnosticError {}

/** The values that the expressions of one test file can read: its variables, and the outputs of the runs so far. */
export class TestValues {
  /** Each an object, by the name of the run. */
  readonly outputs = new Map<string, Value>();
  /** The texts of the variables that the file declares secret. As in Terraform, those values get no mark. */
  readonly secrets: string[] = [];
  readonly scope: Scope;
  readonly #known = new Map<string, GivenValue>();
  readonly #underWay = new Set<string>();

  constructor(
    readonly file: TestFile,
    /** What the environment, the variable files and the command line give. */
    private readonly outside: ReadonlyMap<string, Assignment>,
    functions: ReadonlyMap<string, FunctionDefinition>,
  ) {
    this.scope = {
      ...constantScope(functions),
      resolve: (traversal) => ({ value: this.read(parseTestReference(traversal), traversal.range).value, consumed: 1 }),
    };
  }

  read({ kind, name }: TestReference, range: Range): GivenValue {
    if (kind === "run") return { value: this.#outputsOf(name, range), explicit: false };
    const given = this.variable(name);
    if (given) return given;
    const { variables, declared } = this.file;
    const hint = didYouMean(name, [...variables.keys(), ...declared.keys()]);
    const detail = `Nothing gives this file a var.${name}.${hint} Set it in the file's variables block, or with -var. A module's defaults and a run's variables do not count here.`;
    return fail("Reference to unavailable variable", detail, range);
  }

  /** Each is worked out once, so that all runs see the same `uuid()`. `taker` is the module's variable of that name. */
  variable(name: string, taker?: Variable): GivenValue | undefined {
    const [assigned, declared] = [this.file.variables.get(name), this.file.declared.get(name)];
    const known =
      this.#known.get(name) ??
      (assigned && this.#asFile(() => this.#assigned(assigned))) ??
      (declared && this.#asFile(() => this.#declared(declared)));
    if (known) this.#known.set(name, known);
    return known ?? this.fromOutside(name, taker);
  }

  /** The values of a run's own variables, and of those that its module takes from the file or from outside. */
  ofRun(run: RunBlock, module: Module): Map<string, GivenValue> {
    const values = new Map<string, GivenValue>();
    for (const name of new Set([...run.variables.keys(), ...module.variables.keys()])) {
      const given = this.ofRunVariable(run, name, module.variables.get(name));
      if (given) values.set(name, given);
    }
    const missing = [...module.variables.values()].filter((it) => !it.default && !values.has(it.name));
    if (missing.length === 0) return values;
    const advice = (name: string): string =>
      `The run "${run.name}" gives var.${name} no value, and it has no default. Set it in a variables block of ${this.file.name}, or with -var.`;
    throw new DiagnosticError(
      missing.map(({ name, range }) => error("No value for required variable", advice(name), range)),
    );
  }

  ofRunVariable(run: RunBlock, name: string, taker?: Variable): GivenValue | undefined {
    const own = run.variables.get(name);
    return own ? this.#evaluate(own) : this.variable(name, taker);
  }

  #outputsOf(name: string, range: Range): Value {
    const outputs = this.outputs.get(name);
    if (outputs) return outputs;
    const names = this.file.runs.map((run) => run.name);
    const detail = names.includes(name)
      ? `The run "${name}" has not ended with outputs.`
      : `${this.file.name} has no run "${name}".${didYouMean(name, names)}`;
    return fail("Reference to unavailable run", detail, range);
  }

  #evaluate({ expression }: Attribute): GivenValue {
    const value = evaluate(expression, this.scope);
    if (!isWhollyKnown(value)) {
      const detail = "It reads an output that a run with command = plan does not know. Let that run apply.";
      failAbout(expression, this.scope, "Reference to unknown value", detail, "unknown");
    }
    const isSecret = this.secrets.length > 0 && textsIn(value).some((text) => holdsAny(text, this.secrets));
    return { value, range: expression.range, explicit: false, isSecret };
  }

  #assigned(attribute: Attribute): GivenValue {
    const { name, nameRange } = attribute;
    if (this.#underWay.has(name))
      fail(
        "A variable refers to itself",
        `The value of var.${name} needs var.${name}. Give one of them another name.`,
        nameRange,
      );
    this.#underWay.add(name);
    try {
      return this.#evaluate(attribute);
    } finally {
      this.#underWay.delete(name);
    }
  }

  #declared(variable: Variable): GivenValue {
    const given = this.fromOutside(variable.name, variable);
    if (!given && !variable.default)
      fail(
        "Required variable not set",
        `Give var.${variable.name} a value with -var, a .tfvars file or TF_VAR_${variable.name}.`,
        variable.range,
      );
    const value = withoutMarks(variableValue(variable, given, true));
    const isSecret = variable.sensitive || variable.ephemeral;
    if (isSecret) this.secrets.push(...textsIn(value));
    return { ...given, value, explicit: given?.explicit ?? false, isSecret };
  }

  fromOutside(name: string, taker?: Variable): GivenValue | undefined {
    const assignment = this.outside.get(name);
    if (!assignment) return undefined;
    const { range, explicit } = assignment;
    return { value: taker ? assignment.read(taker) : undeclaredValue(assignment), range, explicit };
  }

  #asFile(work: () => GivenValue): GivenValue {
    try {
      return work();
    } catch (caught) {
      throw new FileMistake(diagnosticsOf(caught));
    }
  }
}

/** With no declaration to say otherwise, Terraform reads the text of `-var` as an expression. Any other text is a string. */
function undeclaredValue(assignment: Assignment): Value {
  const untyped = { name: assignment.name, sensitive: false, ephemeral: false };
  try {
    return assignment.read({ ...untyped, constraint: { type: listType(dynamicType) } });
  } catch (caught) {
    diagnosticsOf(caught);
    return assignment.read(untyped);
  }
}
