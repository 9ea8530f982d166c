import { partsOf } from "../../../eval/references.js";
import { layoutOf } from "../../../providers/body-layout.js";
import type { BlockSchema } from "../../../providers/schema.js";
import type { Body, Expression, ObjectItem, Step, Traversal } from "../../../syntax/tree.js";
import { groupBy } from "../../../values/group-by.js";
import { toSafeInteger } from "../../../values/number.js";
import type { Value } from "../../../values/value.js";

/** As a step of a part: only which keys the collection has. */
export const KEYS = null;

/** The part of a value that matters, as the keys that lead to it. A shorter one is always safe, and `[]` is all of it. */
export type Part = readonly (string | typeof KEYS)[];

/** An expression, with the names that `for` expressions and dynamic blocks bind around it. */
export interface Placed {
  readonly expression: Expression;
  readonly bound?: readonly string[];
  readonly part?: Part;
}

/** A reference. `part` starts after the root name, and so includes the traversal's own steps. */
export interface Use {
  readonly traversal: Traversal;
  readonly part: Part;
}

/** What only the place of an expression can tell. */
export interface Surroundings {
  /** The value of an index, if it can be worked out there. */
  keyOf(key: Expression, bound: readonly string[]): Value | undefined;
  /** Whether this names a whole block or call that has `count`. */
  isCounted(traversal: Traversal): boolean;
}

const COUNTS_KEYS = /^(core::)?(length|keys)$/;

function textOf(key: Value | undefined): string | undefined {
  if (key?.kind === "number") return toSafeInteger(key.value)?.toString();
  return key?.kind === "string" ? key.value : undefined;
}

/** A key that is not known ends the way. */
function after(keys: readonly (string | undefined)[], part: Part): Part {
  const known = keys.slice(0, keys.includes(undefined) ? keys.indexOf(undefined) : keys.length);
  return [...known.filter((key) => key !== undefined), ...(known.length === keys.length ? part : [])];
}

const keysIn = (steps: readonly Step[]): (string | undefined)[] =>
  steps.map((step) => (step.kind === "attribute" ? step.name : textOf(step.key)));

const itemIndexes = new WeakMap<readonly ObjectItem[], ReadonlyMap<string | undefined, readonly ObjectItem[]>>();

/** Those whose key is computed are under `undefined`. */
function itemsByKey(items: readonly ObjectItem[]): ReadonlyMap<string | undefined, readonly ObjectItem[]> {
  const index =
    itemIndexes.get(items) ??
    groupBy(items, ({ key }) => (key.kind === "literal" && key.value.kind === "string" ? key.value.value : undefined));
  itemIndexes.set(items, index);
  return index;
}

/** The expressions that a part of this one comes from. Undefined where it may come from all that this one holds. */
function narrowed({ expression, bound = [], part = [] }: Placed, surroundings: Surroundings): Placed[] | undefined {
  const [first, ...rest] = part;
  const placed = (inner: Expression, of: Part = []): Placed => ({ expression: inner, bound, part: of });
  switch (expression.kind) {
    case "parentheses":
    case "templateWrap":
    case "jsonString":
      return partsOf(expression).map((inner) => placed(inner, part));
    case "relative":
      return [placed(expression.source, after(keysIn(expression.steps), part))];
    case "index": {
      const key = textOf(surroundings.keyOf(expression.key, bound));
      return [placed(expression.collection, after([key], part)), placed(expression.key)];
    }
    case "splat": {
      const { source, each } = expression;
      const isByIndex = first !== undefined && source.kind === "traversal" && surroundings.isCounted(source);
      return isByIndex ? [placed(source, [first]), placed(each)] : undefined;
    }
    case "tuple": {
      const item = typeof first === "string" ? expression.items[Number(first)] : undefined;
      return item && [placed(item, rest)];
    }
    case "object": {
      const items = first === undefined ? undefined : itemsByKey(expression.items);
      if (!items || items.has(undefined)) return undefined;
      return first === KEYS ? [] : (items.get(first) ?? []).map(({ value }) => placed(value, rest));
    }
    case "call":
      return COUNTS_KEYS.test(expression.name) && !expression.expandFinal
        ? expression.arguments.map((argument) => placed(argument, [KEYS]))
        : undefined;
    default:
      return undefined;
  }
}

function whole({ expression, bound = [] }: Placed): Placed[] {
  const loop = expression.kind === "for" ? expression : undefined;
  const inside = loop ? [...bound, loop.valueName, loop.keyName ?? loop.valueName] : bound;
  return partsOf(expression).map((inner) => ({
    expression: inner,
    bound: inner === loop?.collection ? bound : inside,
  }));
}

/**
 * The references that a part of an expression rests on. It keeps its own stack, since operators can chain far.
 * `exhausted` gathers what was followed whole, so that asking for many parts of one value goes through that only once.
 */
export function* usesIn(root: Placed, surroundings: Surroundings, exhausted?: Set<Expression>): Iterable<Use> {
  const pending = [root];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { expression, bound, part = [] } = next;
    if (expression.kind === "traversal") {
      if (!bound?.includes(expression.root))
        yield { traversal: expression, part: after(keysIn(expression.steps), part) };
    } else if (!exhausted?.has(expression)) {
      const sources = narrowed(next, surroundings);
      if (!sources) exhausted?.add(expression);
      for (const source of sources ?? whole(next)) pending.push(source);
    }
  }
}

/** The expressions of a body and of its nested blocks. */
export function expressionsIn(body: Body, block: BlockSchema, bound: readonly string[] = []): Placed[] {
  const layout = layoutOf(body, block);
  const nested = [...layout.groups.values()].flatMap(({ schema, sources }) =>
    sources.flatMap(({ body: inner, repetition }) => {
      if (!repetition) return expressionsIn(inner, schema.block, bound);
      const inside = [...bound, repetition.iterator];
      return [
        { expression: repetition.forEach, bound },
        ...repetition.labels.map((expression) => ({ expression, bound: inside })),
        ...expressionsIn(inner, schema.block, inside),
      ];
    }),
  );
  return [...[...layout.arguments.values()].map(({ expression }) => ({ expression, bound })), ...nested];
}
