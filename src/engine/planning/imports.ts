import type { InstanceAddress, InstanceKey, ModuleStep } from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import type { Import } from "../../config/module.js";
import type { PlacedImport } from "../../config/placed-imports.js";
import { evaluate, evaluateAs } from "../../eval/evaluate.js";
import type { Scope } from "../../eval/scope.js";
import { withNames } from "../../eval/scope.js";
import type { ResourceDeclaration } from "../../graph/declaration.js";
import type { ImportKey } from "../../providers/provider.js";
import { DiagnosticError, error, fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import type { Expression } from "../../syntax/tree.js";
import { numberValue, objectValue, stringValue, unmarkDeep } from "../../values/construct.js";
import { toSafeInteger } from "../../values/number.js";
import { objectType, stringType } from "../../values/type.js";
import { deepMarks, isMapping, isSequence, isWhollyKnown, type Value } from "../../values/value.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import type { Walk } from "../walk/walk.js";

export interface ImportRequest {
  readonly address: InstanceAddress;
  /** The module instance whose block asks. */
  readonly holder: ModuleInstance;
  readonly range: Range;
  /** Evaluated only if the object is not in the state yet, since by then its inputs may be unknown. */
  key(): ImportKey;
}

/** An expression of an `import` block has no value yet. A plan that may defer waits for it, and any other fails. */
export class UnknownImportInput extends DiagnosticError {
  constructor(
    /** The argument's name, or "address". */
    readonly what: string,
    range: Range,
  ) {
    const detail = "It must be known while planning. Apply what it depends on first, with -target.";
    super([error(`Invalid import ${what}`, detail, range)]);
  }
}

function plain(value: Value, what: string, { range }: Expression): Value {
  if (value.kind === "null") fail(`Invalid import ${what}`, "It is null.", range);
  if (deepMarks(value))
    fail(`Invalid import ${what}`, "It is shown in the plan, so it cannot be sensitive or ephemeral.", range);
  if (!isWhollyKnown(value)) throw new UnknownImportInput(what, range);
  return value;
}

function scopesOf({ forEach }: Import, outer: Scope): Scope[] {
  if (!forEach) return [outer];
  const collection = evaluate(forEach, outer);
  if (!isMapping(collection) && !isSequence(collection)) plain(collection, "for_each", forEach);
  if (collection.marks || collection.kind === "set") plain(collection, "for_each", forEach);
  const pairs = isMapping(collection)
    ? [...collection.entries].map(([key, value]) => ({ key: stringValue(key), value }))
    : isSequence(collection)
      ? collection.items.map((value, index) => ({ key: collection.kind === "set" ? value : numberValue(index), value }))
      : fail("Invalid import for_each", "It must be a collection.", forEach.range);
  return pairs.map((pair) => withNames(outer, new Map([["each", objectValue(Object.entries(pair))]])));
}

function instanceKey(expression: Expression | undefined, scope: Scope): InstanceKey {
  if (!expression) return undefined;
  const value = plain(evaluate(expression, scope), "address", expression);
  const key = value.kind === "string" ? value.value : value.kind === "number" ? toSafeInteger(value.value) : undefined;
  return key ?? fail("Invalid import address", "A key must be a string or a whole number.", expression.range);
}

function importKey(
  walk: Walk,
  { provider, resource }: ResourceDeclaration,
  { id, identity, range }: Import,
  scope: Scope,
): ImportKey {
  if (id) {
    const value = plain(evaluateAs(id, scope, stringType, "id"), "id", id);
    return value.kind === "string" && value.value
      ? { id: value.value }
      : fail("Invalid import id", "It is empty.", id.range);
  }
  const schema = walk.evaluator.schemaOf(provider, resource).identity;
  if (!identity || !schema)
    return fail("Invalid import", `${resource.type} has no identity, so give an id.`, identity?.range ?? range);
  const optional = new Set(
    [...schema.type.attributes.keys()].filter((name) => !schema.requiredForImport.includes(name)),
  );
  const value = evaluateAs(identity, scope, objectType(schema.type.attributes, optional), "identity");
  return { identity: unmarkDeep(plain(value, "identity", identity)) };
}

/** What the `import` blocks for one resource block ask for. */
export interface BlockImports {
  /** By instance. */
  readonly requests: ReadonlyMap<string, ImportRequest>;
  /** Set if one of them cannot tell yet which instances it names. */
  readonly unknown?: UnknownImportInput;
}

/** A block counts once in each instance of its module. Where several modules name an instance, the outermost wins. */
export function importsFor(walk: Walk, declaration: ResourceDeclaration): BlockImports {
  const requests = new Map<string, ImportRequest>();
  let unknown: { readonly input: UnknownImportInput; readonly depth: number } | undefined;
  const add = (block: PlacedImport, holder: ModuleInstance): void => {
    const { to } = block;
    for (const scope of scopesOf(block, walk.evaluator.scope(holder))) {
      const steps = to.module.map(({ name, key }): ModuleStep => ({ name, key: instanceKey(key, scope) }));
      const address: InstanceAddress = {
        ...to,
        module: [...holder.address, ...steps],
        key: instanceKey(to.key, scope),
      };
      const name = formatInstance(address);
      const earlier = requests.get(name);
      if (earlier?.holder === holder) fail("Duplicate import", `Another import names ${name} too. Keep one.`, to.range);
      // An outer block whose keys are unknown may yet name this instance.
      if (earlier || (unknown && unknown.depth < holder.address.length)) continue;
      requests.set(name, { address, holder, range: to.range, key: () => importKey(walk, declaration, block, scope) });
    }
  };
  for (const block of declaration.imports) {
    for (const holder of walk.evaluator.instancesOf(block.holder)) {
      try {
        if (!holder.isFormer && !holder.unknownKeys && !holder.isOverridden) add(block, holder);
      } catch (caught) {
        if (!(caught instanceof UnknownImportInput)) throw caught;
        unknown ??= { input: caught, depth: holder.address.length };
      }
    }
  }
  return { requests, unknown: unknown?.input };
}
