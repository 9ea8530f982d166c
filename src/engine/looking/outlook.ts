// Foresees, while a create is planned, whether a kill in its call would need a person.
import type { InstanceAddress } from "../../config/address.js";
import { attributeOf, keyedMembers } from "../../providers/shape.js";
import { isHarmless } from "../../state/prospect.js";
import { nullValue, stringValue, unknownValue, unmarkDeep } from "../../values/construct.js";
import { decodeJson } from "../../values/json.js";
import { nullMarked, withMarks } from "../../values/marks.js";
import { isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";
import { transform, valueAt } from "../../values/walk.js";
import type { ObjectAccess } from "../resources/instance.js";
import type { Proposal } from "../resources/proposal.js";
import { candidateIdentity } from "./identity.js";
import { compareTags, namingAttributes } from "./likeness.js";
import { LookAccess } from "./look-access.js";
import { conditionOf, isGiven, lookupFor, type Wanted } from "./lookup.js";
import { generatedNames, hasSecretName, sharesParent } from "./ties.js";

/** Why a create would be settled as it would. `SETTLED_BY` says by whom. */
export type OutlookReason = keyof typeof SETTLED_BY;

const SETTLED_BY = {
  harmless: "cairn",
  repeatable: "cairn",
  name: "cairn",
  tags: "cairn",
  parent: "cairn",
  no_way: "person",
  guess: "person",
  offer_only: "person",
  untied: "person",
  look_off: "person",
  rule_failed: "person",
  deferred: "unknown",
  rule_unknown: "unknown",
  tags_unknown: "unknown",
  parent_unknown: "unknown",
  name_unknown: "unknown",
} as const;

/** What would become of one planned create if cairn were killed in it, and its looks went well. */
export interface Outlook {
  readonly address: InstanceAddress;
  readonly settledBy: (typeof SETTLED_BY)[OutlookReason];
  readonly reason: OutlookReason;
  /** With "rule_failed". */
  readonly error?: string;
}

export const outlookFor = (address: InstanceAddress, reason: OutlookReason, error?: string): Outlook => ({
  address,
  settledBy: SETTLED_BY[reason],
  reason,
  error,
});

export interface PlannedCreate {
  readonly configuration: Value;
  readonly proposal: Proposal;
  /** The handles of the objects in the state that it depends on. Finding them takes a pass over the state. */
  parents(): ReadonlySet<string>;
  /** It depends on an object of its own provider that the plan has yet to make. */
  readonly awaitsParent: boolean;
}

/** By convention an argument with such a name refers to another object. */
const REFERRING = /_(?:id|arn)s?$/;
/** An identity with such an attribute often ends in the object's name. */
const LOCATING = /^(?:arn|url|self_link)$/;

/** What is unknown and has no configuration is the cloud's to choose, so it is null. The rest is known by the apply. */
const asAtApply = (planned: Value, configuration: Value): Value =>
  transform(planned, (value, path) => {
    if (value.kind !== "unknown") return value;
    const isChosen = (valueAt(configuration, path)?.kind ?? "null") === "null";
    const later = isChosen ? nullValue(value.type) : unknownValue(value.type, { ...value.refinements, notNull: true });
    return withMarks(later, value.marks);
  });

/** For questions that ask whether a text is there, and not which it is. */
const withSomeTexts = (planned: Value): Value =>
  transform(planned, (value) =>
    value.kind === "unknown" && value.type.kind === "string" ? withMarks(stringValue("?"), value.marks) : value,
  );

function wantedAtApply({ schema, walk }: ObjectAccess, { configuration, proposal }: PlannedCreate): Wanted {
  const planned = asAtApply(proposal.after, configuration);
  const identity = candidateIdentity(schema, { ...proposal.planned, value: withSomeTexts(unmarkDeep(planned)) });
  return {
    value: nullMarked(walk.context.secrets.mark(planned), SENSITIVE),
    identity: identity === undefined ? undefined : schema.identity && decodeJson(identity, schema.identity.type),
  };
}

/** What would tie the create's own object to it, where a look may find others too. */
function tieFor(access: ObjectAccess, planned: Value, create: PlannedCreate): OutlookReason {
  const { address, schema } = access;
  const filled = withSomeTexts(planned);
  if (compareTags(filled, filled).areExact) return "tags";
  if (sharesParent(planned, planned, create.parents())) return "parent";
  const unknown = keyedMembers(planned).flatMap(([name, value]) => (isWhollyKnown(value) ? [] : String(name)));
  if (create.awaitsParent) return unknown.some((name) => REFERRING.test(name)) ? "parent" : "parent_unknown";
  if (unknown.includes("tags") || unknown.includes("labels")) return "tags_unknown";
  const isNamed = namingAttributes(address.type, schema).some((name) => isGiven(attributeOf(planned, name)));
  const isLocated = [...(schema.identity?.type.attributes.keys() ?? [])].some((name) => LOCATING.test(name));
  return (isNamed && isLocated) || generatedNames(access, planned).length > 0 ? "name_unknown" : "untied";
}

function reasonFor(access: LookAccess, create: PlannedCreate): OutlookReason {
  if (access.mock || isHarmless({ provider: access.providerAddress })) return "harmless";
  const wanted = wantedAtApply(access, create);
  const { rule, way, isOfferOnly, isUnique } = lookupFor(access, wanted);
  if (rule && conditionOf(rule, access, wanted.value) === undefined) return "rule_unknown";
  if (rule?.isRepeatable) return "repeatable";
  if (isOfferOnly) return way === undefined ? "no_way" : way === "name" ? "guess" : "offer_only";
  if (access.walk.context.options.look === false) return "look_off";
  if (isUnique) return "name";
  return hasSecretName(access, wanted.value) ? "untied" : tieFor(access, wanted.value, create);
}

/** It asks the provider nothing. */
export function outlookOf(object: ObjectAccess, create: PlannedCreate): Outlook {
  const access = new LookAccess(object);
  try {
    return outlookFor(access.address, reasonFor(access, create));
  } catch (caught) {
    return outlookFor(access.address, "rule_failed", access.describe(caught));
  }
}
