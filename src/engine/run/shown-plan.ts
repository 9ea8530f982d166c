import { buildDeclarations } from "../../graph/declarations.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Plan } from "../../plan/plan.js";
import type { StoredObject } from "../../state/object.js";
import { unmarkedSecretsIn } from "../../state/object-secrets.js";
import { markPaths, pathsMarked } from "../../values/marks.js";
import { PublicWords } from "../../values/public-words.js";
import type { SecretTexts } from "../../values/secret-texts.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { RunSecrets } from "../modules/run-secrets.js";
import { configurationOf } from "./project-folder.js";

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

/** The secrets that a saved plan's configuration and variables tell of, and those of these objects. */
export function secretsOfPlan(plan: Plan, schemas: Schemas, objects?: Iterable<StoredObject>): RunSecrets {
  const configuration = configurationOf(plan.configuration);
  const declarations = buildDeclarations(configuration.root, schemas);
  const variables = new Map([...plan.variables].map(([name, value]) => [name, { value, explicit: false }]));
  return new RunSecrets({ configuration, declarations, variables, schemas }, objects);
}

export const publicWordsOf = (plan: Plan, schemas: Schemas): PublicWords =>
  new PublicWords(() => secretsOfPlan(plan, schemas).publicTexts());

/** A plan for people to read, with marks on its unmarked secrets too. It is not one to save or to apply. */
export function planToShow(plan: Plan, publicWords: PublicWords): Plan {
  const secrets = unmarkedSecretsIn(plan.priorState, publicWords);
  if (secrets.isEmpty) return plan;
  const marked = <Change extends Sides>(changes: readonly Change[]): Change[] =>
    changes.map((change) => markedSides(change, secrets));
  const invocations = plan.invocations?.map((it) => ({ ...it, configuration: secrets.mark(it.configuration) }));
  return {
    ...plan,
    changes: marked(plan.changes),
    drift: marked(plan.drift),
    outputs: marked(plan.outputs),
    invocations,
  };
}
