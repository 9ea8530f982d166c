import type { LookupRule } from "../../config/module.js";
import { evaluateAs } from "../../eval/evaluate.js";
import { traversalsIn } from "../../eval/references.js";
import { type Scope, withNames } from "../../eval/scope.js";
import type { ProviderSchema } from "../../providers/schema.js";
import { attributeOf } from "../../providers/shape.js";
import type { LookWay } from "../../state/looks.js";
import { boolType } from "../../values/type.js";
import { deepMarks, type Value } from "../../values/value.js";
import { queryTraversals } from "../checking/lookup-rules.js";
import type { ObjectAccess } from "../resources/instance.js";
import { lookupRulesFor } from "./rules.js";

/** What a create is to make, as far as that is known before it. */
export interface Wanted {
  /** Null where the cloud decides. What is sensitive has its mark, and is null too once it has been recorded. */
  readonly value: Value;
  /** The identity that the object would have, where the plan fills it. */
  readonly identity?: Value;
}

/** How one create's object is looked for. */
export interface Lookup {
  readonly rule?: LookupRule;
  /** Absent where there is no way at all. */
  readonly way?: LookWay;
  /** The cloud allows only one such object, so that finding it ties it to the create. */
  readonly isUnique: boolean;
  /** What it finds is never taken, and what it does not find may still be there. */
  readonly isOfferOnly: boolean;
}

const UNIQUE_WAYS: ReadonlySet<LookWay | undefined> = new Set(["identity", "import_id", "read"]);

export const isGiven = (value: Value): boolean => value.kind !== "null" && !deepMarks(value);

/** Lets a rule see these names, and the functions. Checking has refused any other reference. */
export function ruleScope({ walk: { evaluator } }: ObjectAccess, names: Readonly<Record<string, Value>>): Scope {
  return withNames(evaluator.scope(evaluator.root), new Map(Object.entries(names)));
}

/** An intent has null for each secret, so a rule that needs one could not ask or match the same after a kill. */
function needsSecret(rule: LookupRule, access: ObjectAccess, schema: ProviderSchema, planned: Value): boolean {
  const traversals = [...queryTraversals(rule, schema), ...(rule.match ? traversalsIn(rule.match) : [])];
  const named = traversals.flatMap(({ root, steps: [step] }) =>
    root === "planned" && step?.kind === "attribute" ? step.name : [],
  );
  const readsPlanned = rule.source?.way === "read" || rule.source?.way === "read_ids";
  const locating = [...access.schema.block.attributes].flatMap(([name, { required, sensitive }]) =>
    readsPlanned && required && !sensitive ? name : [],
  );
  return [...named, ...locating].some((name) => deepMarks(attributeOf(planned, name)) !== 0);
}

/** Whether a rule's condition holds. While planning, that may not be known yet. */
export function conditionOf({ when }: LookupRule, access: ObjectAccess, planned: Value): boolean | undefined {
  const result = when && evaluateAs(when, ruleScope(access, { planned }), boolType, '"when"');
  return result?.kind === "unknown" ? undefined : !result || (result.kind === "bool" && result.value);
}

function defaultWay({ address }: ObjectAccess, schema: ProviderSchema, wanted: Wanted): LookWay | undefined {
  if (wanted.identity) return "identity";
  const list = schema.lists?.get(address.type)?.block;
  const required = [...(list?.attributes ?? [])].filter(([, attribute]) => attribute.required);
  if (list && required.every(([name]) => isGiven(attributeOf(wanted.value, name)))) return "list";
  const name = attributeOf(wanted.value, "name");
  return name.type.kind === "string" && isGiven(name) ? "name" : undefined;
}

/** The surest way to look that this create allows. It throws where a rule cannot be read or its condition fails. */
export function lookupFor(access: ObjectAccess, wanted: Wanted): Lookup {
  const { walk, address, providerAddress } = access;
  const schema = walk.context.schemas.get(providerAddress.source);
  if (!schema) return { isUnique: false, isOfferOnly: true };
  const rule = lookupRulesFor(walk.context, providerAddress.source, address.type).find(
    (it) => !needsSecret(it, access, schema, wanted.value) && conditionOf(it, access, wanted.value) !== false,
  );
  const way = rule?.source?.way ?? defaultWay(access, schema, wanted);
  const isOfferOnly = way === undefined || way === "name" || rule?.isOfferOnly === true;
  return { rule, way, isUnique: UNIQUE_WAYS.has(way) || rule?.isUnique === true, isOfferOnly };
}
