import { mapValue, objectValue } from "../values/construct.js";
import { withMarks } from "../values/marks.js";
import type { Path, PathStep } from "../values/path.js";
import { stepKey } from "../values/path.js";
import { typesEqual } from "../values/type.js";
import { isMapping, type Value } from "../values/value.js";
import type { BlockSchema } from "./schema.js";
import { mapMembers, memberAt, nullAttributes } from "./shape.js";

/** The configuration as the provider is to see it: with the prior values wherever changes are ignored. */
export function ignoreChanges(
  block: BlockSchema,
  prior: Value,
  configuration: Value,
  ignored: "all" | readonly Path[],
): Value {
  const restored = reapplyIgnored(prior, configuration, ignored);
  if (ignored !== "all" || restored === configuration) return restored;
  // What the provider computed must not come back to it as if it had been configured.
  return nullAttributes(block, restored, ({ computed, optional }) => computed === true && !optional);
}

/** Puts the prior values back into a plan, which a provider of the legacy SDK may have changed regardless. */
export function reapplyIgnored(prior: Value, planned: Value, ignored: "all" | readonly Path[]): Value {
  if (prior.kind === "null" || planned.kind === "null") return planned;
  if (ignored === "all") return prior;
  return ignored.reduce<Value>((value, path) => restore(prior, value, path), planned);
}

/**
 * As in Terraform, a path that fits no place ignores nothing, a key in brackets on anything but a
 * map ignores all of it, and a map that is not known yet cannot be ignored.
 */
function restore(prior: Value, value: Value, [step, ...rest]: Path): Value {
  if (!step) return value.kind === "unknown" && value.type.kind === "map" ? value : prior;
  const key = stepKey(step);
  if (rest.length === 0 && "key" in step && typeof key === "string") {
    return value.type.kind === "map" ? restoreEntry(prior, value, key) : prior;
  }
  const [before, current] = [prior, value].map((each) => (fits(step, each) ? memberAt(each, key) : undefined));
  if (!before || !current) return value;
  const restored = restore(before, current, rest);
  // The members of a list or map share one type, which a dynamic attribute may have changed.
  if ("element" in value.type && !typesEqual(restored.type, current.type)) return value;
  return mapMembers(value, (member, at) => (at === key ? restored : member));
}

function fits(step: PathStep, { kind }: Value): boolean {
  if ("attribute" in step) return kind === "object";
  return typeof step.key === "string" ? kind === "map" : kind === "list" || kind === "tuple";
}

/** Ignoring a map's key ignores its coming and going too. */
function restoreEntry(prior: Value, map: Value, key: string): Value {
  if (map.kind === "unknown" || map.type.kind !== "map") return map;
  const { element } = map.type;
  const entries = new Map(isMapping(map) ? map.entries : []);
  const before = memberAt(prior, key);
  if (before) entries.set(key, before);
  else if (!entries.delete(key)) return map;
  const restored = !before || typesEqual(before.type, element) ? mapValue(entries, element) : objectValue(entries);
  return withMarks(restored, map.marks);
}
