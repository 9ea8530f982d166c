import type { StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../values/json-text.js";
import { markPaths, pathsMarked } from "../values/marks.js";
import { type Path, stepKey } from "../values/path.js";
import { givesAway, SecretTexts } from "../values/secret-texts.js";
import { SENSITIVE, type Value } from "../values/value.js";
import type { Plan, ResourceChange } from "./plan.js";

/** An attribute of any type is stored as `{"value", "type"}`, and paths take no step for that. */
export const isWrapped = (data: JsonData): data is { readonly value: JsonData; readonly type: JsonData } =>
  isJsonObject(data) && Object.keys(data).sort().join() === "type,value";

function textsAt(data: JsonData | undefined, path: Path): string[] {
  if (data === undefined || data === null || typeof data === "boolean") return [];
  if (typeof data === "string") return [data];
  if (!Array.isArray(data) && !isJsonObject(data)) return [stringifyJson(data)];
  const [step, ...rest] = path;
  const members = new Map<string, JsonData>(Object.entries(data));
  const member = step && members.get(String(stepKey(step)));
  if (member !== undefined) return textsAt(member, rest);
  if (isWrapped(data)) return textsAt(data.value, path);
  return step ? [] : [...members.values()].flatMap((it) => textsAt(it, []));
}

/** The strings and numbers that a stored object has in these secret places. It needs no schema. */
export function secretTextsOf(
  { address, attributes, flatAttributes }: StoredObject,
  places: readonly Path[],
): string[] {
  // A backend's login goes nowhere from there, and that of a local server is often a common word.
  const paths = places.filter(
    ([step]) => address.type !== "terraform_remote_state" || !step || stepKey(step) !== "config",
  );
  const data = paths.length > 0 ? (flatAttributes ?? parseJson(attributes)) : undefined;
  return paths.flatMap((path) => textsAt(data, path));
}

/**
 * The secrets that expressions see without a mark, as they do in Terraform: the sensitive outputs of a remote state,
 * what a terraform_data gives back of a sensitive input, and the copies of both.
 */
export function unmarkedSecretsOf(object: StoredObject): string[] {
  const echoed =
    object.address.type === "terraform_data"
      ? object.sensitivePaths.filter(([step]) => step && stepKey(step) === "input")
      : [];
  return secretTextsOf(object, [...(object.secretPaths ?? []), ...echoed]);
}

export const unmarkedSecretsIn = ({ objects }: State): SecretTexts =>
  new SecretTexts([...objects.values()].flatMap(unmarkedSecretsOf));

interface Sides {
  readonly before: Value;
  readonly after: Value;
}

/** The other side of a secret is the same secret at another time. */
function markedSides<Change extends Sides>(change: Change, secrets: SecretTexts): Change {
  const sides = [change.before, change.after];
  const paths = sides.flatMap((side) => {
    const marked = secrets.mark(side);
    return marked === side ? [] : pathsMarked(marked, SENSITIVE);
  });
  if (paths.length === 0) return change;
  return {
    ...change,
    before: markPaths(change.before, paths, SENSITIVE),
    after: markPaths(change.after, paths, SENSITIVE),
  };
}

/** The id that an object is imported by, unless it is one of that object's secrets or holds one. */
export function shownImportId({ importing, before, after }: ResourceChange): string | undefined {
  const id = importing?.id;
  return id === undefined || givesAway(id, before, after) ? undefined : id;
}

/** A plan for people to read, with marks on its unmarked secrets too. It is not one to save or to apply. */
export function planToShow(plan: Plan): Plan {
  const secrets = unmarkedSecretsIn(plan.priorState);
  if (secrets.isEmpty) return plan;
  const marked = <Change extends Sides>(changes: readonly Change[]): Change[] =>
    changes.map((change) => markedSides(change, secrets));
  return { ...plan, changes: marked(plan.changes), drift: marked(plan.drift), outputs: marked(plan.outputs) };
}
