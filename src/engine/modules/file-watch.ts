import { callFunction } from "../../eval/call.js";
import { evaluateCallAs } from "../../eval/evaluate.js";
import { signatureOf } from "../../eval/function-signature.js";
import { ArgumentError, type FunctionDefinition, type Scope, type ValueFunction } from "../../eval/scope.js";
import { type Diagnostic, DiagnosticError, error } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import type { CallExpression } from "../../syntax/tree.js";
import { boolValue, unknownValue } from "../../values/construct.js";
import { displayValue } from "../../values/display.js";
import { withMarks } from "../../values/marks.js";
import { ValueError } from "../../values/path.js";
import { dynamicType } from "../../values/type.js";
import { EPHEMERAL, isWhollyKnown, type Value } from "../../values/value.js";
import type { FileReads } from "./file-reads.js";

/** The built-in functions whose results come from the disk. */
export const READER = /^(?:core::)?(file.*|templatefile)$/;
/** The functions that would swallow or reword the error of a read inside them. */
const ENCLOSER = /^(?:core::)?(try|can|templatestring)$/;

/** The outermost watched call under way. A template's calls lie in no place, so they share its range. */
interface Outermost {
  readonly call: CallExpression;
  changedRead?: Diagnostic;
}

function changedRead(call: string, range: Range): Diagnostic {
  const detail = `${call} no longer gives what it gave when this was planned, so nothing that uses it was changed. Put the file back, or plan again.`;
  return error("A file has changed since the plan", detail, range);
}

/**
 * Holds the file functions to what a plan found. A read that has changed gives an unknown value, which `try` cannot
 * swallow, and the outermost call fails if that has reached its result. This is an ordinary error, so it does not count
 * in a branch that is not taken: `fileexists(zip) && !local.was_missing` may ask for a file that the apply builds.
 */
export class FileWatch {
  #outermost?: Outermost;
  /** The reads that are the argument of `can`, which only asks whether they succeed. */
  readonly #probes = new WeakSet<object>();

  constructor(
    private readonly builtIn: ReadonlyMap<string, FunctionDefinition>,
    readonly reads: FileReads,
  ) {}

  /** The watched form of a built-in function, if it has one. */
  find({ name, arguments: [first] }: CallExpression): FunctionDefinition | undefined {
    const definition = this.builtIn.get(name);
    const [reader, encloser] = [READER.exec(name)?.[1], ENCLOSER.exec(name)?.[1]];
    if (!definition || !(reader ?? encloser)) return undefined;
    if (encloser === "can" && first) this.#probes.add(first);
    return {
      signature: signatureOf(definition),
      evaluateCall: (call, scope) =>
        this.#judged(call, (outermost) =>
          "evaluateCall" in definition
            ? definition.evaluateCall(call, scope)
            : evaluateCallAs(call, this.#reading(reader ?? name, call, outermost), scope),
        ),
    };
  }

  #judged(call: CallExpression, work: (outermost: Outermost) => Value): Value {
    if (this.#outermost) return work(this.#outermost);
    const outermost: Outermost = { call };
    this.#outermost = outermost;
    try {
      const result = work(outermost);
      if (outermost.changedRead && !isWhollyKnown(result)) throw new DiagnosticError([outermost.changedRead]);
      return result;
    } finally {
      this.#outermost = undefined;
    }
  }

  /** A template is judged by its text, since its variables may be unknown in the plan, or ephemeral. */
  #reading(name: string, site: CallExpression, outermost: Outermost): ValueFunction {
    const definition = this.builtIn.get(name) as ValueFunction;
    const readerName = name === "templatefile" ? "file" : name;
    const reader = this.builtIn.get(readerName) as ValueFunction;
    const call: ValueFunction["call"] = (values, _type, scope) => {
      const paths = values.slice(0, reader.parameters.length);
      const texts = paths.flatMap((path) => (path.kind === "string" && !(path.marks & EPHEMERAL) ? [path.value] : []));
      if (texts.length < paths.length) return callFunction(definition, values, scope);
      const found = attemptRead(reader, paths, scope);
      const words = [readerName, ...texts];
      const { range } = outermost.call;
      const shown = (): string => `${site.name}(${paths.map((path) => displayValue(path)).join(", ")})`;
      const isAccepted = this.#probes.has(site)
        ? this.reads.accepts({ call: ["can", ...words], range, shown }, found && boolValue(true))
        : this.reads.accepts({ call: words, range, shown }, found);
      if (isAccepted) return found && reader === definition ? found : callFunction(definition, values, scope);
      // Terraform applies `try(fileexists(generated), false)`, and here the planned answer is plain: it is the other one.
      if (found?.kind === "bool" && site !== outermost.call) return withMarks(boolValue(!found.value), found.marks);
      outermost.changedRead ??= changedRead(shown(), range);
      return unknownValue();
    };
    const passed = { allowMarked: true, allowUnknown: true, allowDynamic: true };
    return { parameters: definition.parameters.map((it) => ({ ...it, ...passed })), returns: dynamicType, call };
  }
}

/** Undefined if the read fails. */
export function attemptRead(reader: ValueFunction, paths: readonly Value[], scope: Scope): Value | undefined {
  try {
    return callFunction(reader, paths, scope);
  } catch (caught) {
    if (caught instanceof ArgumentError || caught instanceof ValueError) return undefined;
    throw caught;
  }
}
