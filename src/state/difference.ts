import { createHash } from "node:crypto";
import { formatProvider } from "../config/address-text.js";
import { encodeJson } from "../values/json.js";
import { dynamicType } from "../values/type.js";
import { sameBlocks } from "./block-lists.js";
import { type Doubt, objectKey, type StoredObject } from "./object.js";
import { type CheckResult, discharged, type Effect, owing, type State, type StoredOutput } from "./state.js";

// Things are compared by these texts, which are equal for equal content whatever the order of its members.

const objectText = (object: StoredObject, dependencies = object.dependencies): string =>
  JSON.stringify([
    formatProvider(object.provider),
    object.tainted,
    object.schemaVersion,
    object.flatAttributes ? Object.entries(object.flatAttributes).sort() : object.attributes,
    object.sensitivePaths.map((path) => JSON.stringify(path)).sort(),
    object.identity?.version,
    object.identity?.json,
    object.private || undefined,
    dependencies,
    object.createBeforeDestroy,
  ]);

const doubtText = (doubt: Doubt): string =>
  JSON.stringify([
    doubt.action,
    formatProvider(doubt.provider),
    doubt.run,
    doubt.time,
    doubt.dependencies,
    doubt.createBeforeDestroy,
    doubt.planned,
    doubt.sensitivePaths,
    doubt.identity,
    doubt.deposeAs,
    doubt.foundId,
  ]);

const outputText = ({ value, sensitive }: StoredOutput): string => `${sensitive}${encodeJson(value, dynamicType)}`;

function checkText(check: CheckResult): string {
  const objects = check.objects.map(({ address, status, messages }) => JSON.stringify([address, status, messages]));
  return JSON.stringify([check.kind, check.address, check.status, objects.sort()]);
}

const checksText = (checks: readonly CheckResult[]): string => checks.map(checkText).sort().join("\n");

const differs = <Item>(a: Item | undefined, b: Item | undefined, textOf: (item: Item) => string): boolean =>
  a !== b && (a === undefined || b === undefined || textOf(a) !== textOf(b));

/** Most objects that differ do so in their attributes, which spares making their texts. */
const objectsDiffer = (old: StoredObject | undefined, object: StoredObject): boolean =>
  !old ||
  (!object.flatAttributes && old.attributes !== object.attributes) ||
  !sameBlocks(old.dependencies, object.dependencies) ||
  differs(old, object, (it) => objectText(it, []));

/** Whether the new object has other `secretPaths`. One that was read from a file has none, which is no change. */
const tellsOtherSecrets = (old: StoredObject | undefined, { secretPaths }: StoredObject): boolean =>
  secretPaths !== undefined && JSON.stringify(secretPaths) !== JSON.stringify(old?.secretPaths);

/** Whether applying the effect would change what the state file says. */
export function changesFile(state: State, effect: Effect): boolean {
  switch (effect.kind) {
    case "put":
      return objectsDiffer(state.objects.get(objectKey(effect.object)), effect.object);
    case "remove":
      return state.objects.has(effect.key);
    case "output":
      return differs(state.outputs.get(effect.name), effect.output, outputText);
    case "checks":
      return differs(state.checks, effect.checks, checksText);
    case "identify":
      return state.lineage !== effect.lineage || state.serial !== effect.serial;
    default:
      return false;
  }
}

/** The effects that give `from` the objects, outputs, checks and doubts of `to`. */
export function differences(from: State, to: State): Effect[] {
  const effects: Effect[] = [];
  for (const key of from.objects.keys()) if (!to.objects.has(key)) effects.push({ kind: "remove", key });
  for (const [key, object] of to.objects) {
    const old = from.objects.get(key);
    if (objectsDiffer(old, object) || tellsOtherSecrets(old, object)) effects.push({ kind: "put", object });
  }
  for (const name of new Set([...from.outputs.keys(), ...to.outputs.keys()])) {
    const output = to.outputs.get(name);
    if (differs(from.outputs.get(name), output, outputText)) effects.push({ kind: "output", name, output });
  }
  if (differs(from.checks, to.checks, checksText)) effects.push({ kind: "checks", checks: to.checks });
  for (const key of from.doubts.keys()) if (!to.doubts.has(key)) effects.push({ kind: "settle", key });
  for (const [key, doubt] of to.doubts) {
    if (differs(from.doubts.get(key), doubt, doubtText)) effects.push({ kind: "doubt", doubt });
  }
  return effects;
}

/** The effects that give `from` the owed actions of `to`. They are apart, since a state that a file gave has none. */
export const owedDifferences = (from: State, to: State): Effect[] => [
  ...[...from.owed].flatMap(([key, invocation]) => (to.owed.has(key) ? [] : discharged(invocation))),
  ...[...to.owed].flatMap(([key, invocation]) => (from.owed.has(key) ? [] : owing(invocation))),
];

/** Equal for two states exactly when their objects, doubts, outputs and checks are, unmarked secrets aside. */
export function stateDigest(state: State): string {
  const hash = createHash("sha256");
  const add = <Item>(items: ReadonlyMap<string, Item>, textOf: (item: Item) => string): void => {
    // One line at a time, since together they are as large as the state file. Their keys alone decide their order.
    const lines = [...items].map(([key, item]) => [JSON.stringify(key), item] as const);
    lines.sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [index, [key, item]] of lines.entries()) hash.update(`${index > 0 ? "\n" : ""}${key}${textOf(item)}`);
    hash.update("\0");
  };
  add(state.objects, objectText);
  add(state.doubts, doubtText);
  add(state.outputs, outputText);
  return hash.update(checksText(state.checks)).digest("hex");
}
