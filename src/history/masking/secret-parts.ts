// What a view does with the parts of a value that `Masking` has marked.
import { nullValue, unknownValue, withMembers } from "../../values/construct.js";
import { markPaths, nullMarked, pathsMarked, withMarks, withoutMarks } from "../../values/marks.js";
import { deepMarks, EPHEMERAL, isContainer, SENSITIVE, type Value } from "../../values/value.js";
import { valueAt } from "../../values/walk.js";

export interface ChangeSides {
  readonly before: Value;
  readonly after: Value;
}

/** Replaces each outermost sensitive part. `twin` is what another value has in that place. */
function mapSecrets(value: Value, other: Value | undefined, replace: (secret: Value, twin?: Value) => Value): Value {
  if (value.marks & SENSITIVE) return replace(value, other);
  if (!isContainer(value) || !(deepMarks(value) & SENSITIVE)) return value;
  return withMembers(value, (member, step) => mapSecrets(member, other && valueAt(other, [step]), replace));
}

/** A recorded change has marked nulls for its secrets. This takes them from the stored object, where it has them. */
export const withSecretsOf = (recorded: Value, stored: Value | undefined): Value =>
  mapSecrets(recorded, stored, (secret, twin) => (twin ? withMarks(twin, SENSITIVE) : secret));

/** Turns a recorded change's marked nulls into unknowns, so that no expression takes a secret for null. */
export const withUnknownSecrets = (recorded: Value): Value =>
  mapSecrets(recorded, undefined, (secret) => withMarks(unknownValue(secret.type), SENSITIVE));

/** Marks on both sides what either side marks, since a value that becomes a secret or ceases to be one would show on the other. */
export function sharingSecrets({ before, after }: ChangeSides): ChangeSides {
  const paths = [...pathsMarked(before, SENSITIVE), ...pathsMarked(after, SENSITIVE)];
  return { before: markPaths(before, paths, SENSITIVE), after: markPaths(after, paths, SENSITIVE) };
}

function revealed(value: Value): Value {
  return mapSecrets(value, undefined, (secret) =>
    secret.kind === "null" || secret.kind === "unknown"
      ? withMarks(nullValue(secret.type), secret.marks)
      : revealed(withoutMarks(secret, SENSITIVE)),
  );
}

/** A value that a view may show whole: each part that is to stay hidden is a marked null. */
export function forShowing(value: Value, showSensitive: boolean): Value {
  const lasting = nullMarked(value, EPHEMERAL);
  return showSensitive ? revealed(lasting) : nullMarked(lasting, SENSITIVE);
}
