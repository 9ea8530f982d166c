import { proposedValue } from "../../providers/proposal.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import { attributeOf, keyedMembers, nullAttributes, withAttributes } from "../../providers/shape.js";
import { normaliseLegacy } from "../../providers/validity.js";
import type { Difference } from "../../state/looks.js";
import { nullValue, unmarkDeep } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { encodeJson } from "../../values/json.js";
import { markPaths, pathsMarked } from "../../values/marks.js";
import { stepKey } from "../../values/path.js";
import { MASK } from "../../values/secret-texts.js";
import { deepMarks, isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";
import { changedPaths, transform, unknownAsNull, valueAt } from "../../values/walk.js";
import { type Reading, refresh } from "../resources/refresh.js";
import {
  agreements,
  breaksPrefix,
  compareTags,
  conflicts,
  isEmpty,
  isTagAttribute,
  maySpellTheSame,
  namingAttributes,
  type TagLikeness,
} from "./likeness.js";
import type { LookAccess } from "./look-access.js";

const LONGEST_VALUE = 200;

/** How an object that was found stands to a planned create. */
export interface Comparison {
  /** The object as the create would have stored it: what no read returns is as planned. */
  readonly reading: Reading;
  readonly differences: readonly Difference[];
  readonly agreements: number;
  /** It has another name, another value for a tag, or another value that cannot be changed. */
  readonly contradicts: boolean;
  /** Its name does not begin as the plan says, which no single argument shows. */
  readonly isRenamed: boolean;
  readonly needsReplacement: boolean;
  /** The arguments that an update could change, and in which it has a value of its own. */
  readonly conflicting: readonly string[];
  readonly tags: TagLikeness;
}

/** What the provider would change in one top-level attribute. */
interface Change {
  readonly name: string;
  readonly after: Value;
  readonly isForcing: boolean;
  /** Where it forces a replacement, only the forcing parts count. */
  readonly isConflict: boolean;
  /** The object has a text where the plan has none. A create that is cut off leaves things out, and adds none. */
  readonly isSurplus: boolean;
}

/** Stands for the create's configuration. Its secrets were not recorded, so they count as being what was found. */
function argumentsFor({ schema: { block } }: LookAccess, planned: Value, found: Value): Value {
  const filled = transform(planned, (value, path) => (value.marks ? (valueAt(found, path) ?? value) : value));
  const settable = nullAttributes(
    block,
    unmarkDeep(filled),
    ({ computed, optional }) => computed === true && !optional,
  );
  return normaliseLegacy(block, settable);
}

/** Only the provider knows which values mean the same, and which changes need a new object. So it plans the update. */
async function changesTo(access: LookAccess, configuration: Value, reading: Reading): Promise<Change[]> {
  const { block } = access.schema;
  const found = unmarkDeep(reading.value);
  const proposed = withoutWriteOnly(block, proposedValue(block, found, configuration));
  const request = { ...access.request, prior: { ...reading, value: found }, proposed, configuration };
  const { value, requiresReplace = [] } = access.accept(await access.connection.provider.plan(request));
  const sides = (path: Parameters<typeof valueAt>[1]): [after: Value, before: Value] => [
    valueAt(value, path) ?? nullValue(),
    valueAt(found, path) ?? nullValue(),
  ];
  const differs = ([after, before]: [Value, Value]): boolean =>
    after.kind !== "unknown" && !(isEmpty(after) && isEmpty(before)) && !identical(after, before);
  const changed = changedPaths(found, value).filter((path) => differs(sides(path)));
  return keyedMembers(value).flatMap(([key, after]) => {
    const isInside = ([step]: (typeof changed)[number]): boolean => step !== undefined && stepKey(step) === key;
    if (!changed.some(isInside)) return [];
    const name = String(key);
    const had = attributeOf(found, name);
    // The legacy SDK may plan a digest of an argument, and then digests it again when it comes back as configuration.
    if (!isEmpty(had) && identical(had, attributeOf(configuration, name))) return [];
    const forcing = requiresReplace.filter(isInside).map(sides).filter(differs);
    const judged = forcing.length > 0 ? forcing : [sides([{ attribute: name }])];
    const isSurplus = had.kind === "string" && isEmpty(after);
    return { name, after, isForcing: forcing.length > 0, isConflict: judged.some((it) => conflicts(...it)), isSurplus };
  });
}

const isRespelt = ({ name, after }: Change, found: Value): boolean =>
  name !== "name" && maySpellTheSame(after, attributeOf(found, name));

/**
 * An import cannot give what the cloud never returns, such as a key pair's public key, and it spells some values
 * otherwise than the configuration does. A read keeps both as it is given them, and overwrites all else. What an update
 * can set is left for the update, since the create may not have come to it.
 */
async function readAsPlanned(
  access: LookAccess,
  configuration: Value,
  reading: Reading,
  changes: readonly Change[],
): Promise<Reading> {
  const found = unmarkDeep(reading.value);
  const seeds = keyedMembers(configuration).filter(([name, value]) => {
    const change = changes.find((it) => it.name === name);
    return change
      ? change.isForcing || isRespelt(change, found)
      : !isEmpty(value) && !identical(value, attributeOf(found, String(name)));
  });
  if (seeds.length === 0) return reading;
  // A read may not change an identity, but it may fill one in.
  const isOfIdentity = seeds.some(([name]) => access.schema.identity?.type.attributes.has(String(name)));
  const seeded = { value: withAttributes(found, Object.fromEntries(seeds)), private: reading.private };
  const again = await refresh(access, isOfIdentity ? seeded : { ...seeded, identity: reading.identity }, []);
  const isSame =
    again.value.kind !== "null" && identical(attributeOf(unmarkDeep(again.value), "id"), attributeOf(found, "id"));
  return isSame && !again.deferred ? again : reading;
}

/**
 * A provider that offers `x_wo` in place of `x` reads the secret back into `x` on import, since it cannot know which
 * of them was written. The plan shows that by `x_wo_version`, and a write-only value must never be stored.
 */
export function withoutWrittenSecrets({ schema: { block } }: LookAccess, planned: Value, found: Value): Value {
  const twins = [...block.attributes].filter(
    ([name]) =>
      block.attributes.get(`${name}_wo`)?.writeOnly && attributeOf(planned, `${name}_wo_version`).kind !== "null",
  );
  return withAttributes(found, Object.fromEntries(twins.map(([name, { type }]) => [name, nullValue(type)])));
}

function shown({ walk: { context } }: LookAccess, value: Value, isSecret: boolean): string {
  if (isSecret || deepMarks(context.secrets.mark(value))) return MASK;
  const text = context.secrets.mask(encodeJson(isWhollyKnown(value) ? value : unknownAsNull(value)));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

/** `planned` is as its intent recorded it, with marks on its secrets. */
export async function compare(access: LookAccess, planned: Value, imported: Reading): Promise<Comparison> {
  const bare = unmarkDeep(imported.value);
  const configuration = argumentsFor(access, planned, bare);
  const naming = namingAttributes(access.address.type, access.schema);
  const tags = compareTags(planned, bare);
  const identifies = ({ name, isConflict }: Change): boolean =>
    isTagAttribute(name) ? tags.conflict : isConflict && naming.includes(name);

  let reading = imported;
  let changes = await changesTo(access, configuration, reading);
  const isRenamed = breaksPrefix(unmarkDeep(planned), bare);
  const clashes = (): Change[] => changes.filter((it) => identifies(it) || (it.isForcing && it.isConflict));
  const isAnother = isRenamed || tags.conflict;
  if (!isAnother && clashes().every((change) => isRespelt(change, bare))) {
    reading = await readAsPlanned(access, configuration, imported, changes);
    if (reading !== imported) changes = await changesTo(access, configuration, reading);
  }

  const storable = withoutWrittenSecrets(access, planned, reading.value);
  const found = markPaths(storable, pathsMarked(planned, SENSITIVE), SENSITIVE);
  const hasTags = changes.some(({ name }) => name === "tags");
  const differences = changes
    .filter(({ name }) => !(hasTags && name === "tags_all"))
    .map((change): Difference => {
      const { name, after, isForcing } = change;
      const before = attributeOf(found, name);
      const isSecret = deepMarks(before) !== 0 || deepMarks(attributeOf(planned, name)) !== 0;
      return {
        attribute: name,
        planned: shown(access, after, isSecret),
        found: shown(access, before, isSecret),
        forcesReplacement: isForcing || undefined,
        identifies: identifies(change) || undefined,
      };
    });
  return {
    reading: { ...reading, value: found },
    differences,
    agreements: agreements(unmarkDeep(planned), bare),
    contradicts: isAnother || clashes().length > 0,
    isRenamed,
    needsReplacement: changes.some(({ isForcing }) => isForcing),
    conflicting: changes
      .filter(({ name, isConflict, isSurplus }) => (isConflict || isSurplus) && !isTagAttribute(name))
      .map(({ name }) => name),
    tags,
  };
}
