import { sha256 } from "../../../journal/row.js";
import { formatProvider } from "../../config/address-text.js";
import type { ResourceChange } from "../../plan/plan.js";
import { attributeOf } from "../../providers/shape.js";
import type { TransitionFields } from "../../records/event-data.js";
import { readEvents } from "../../records/events.js";
import { isDoubtNode } from "../../records/node-id.js";
import type { Doubt } from "../../state/object.js";
import { resumableRuns, type State } from "../../state/state.js";
import { unmarkDeep } from "../../values/construct.js";
import { encodeJson } from "../../values/json.js";
import { nullMarked, pathsMarked } from "../../values/marks.js";
import { SENSITIVE } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";
import { candidateIdentity } from "../looking/identity.js";
import type { Instance } from "../resources/instance.js";
import type { Proposal } from "../resources/proposal.js";
import type { Placement } from "../resources/stored-values.js";
import { type Execution, type Intent, intentFor } from "./execution.js";

/** One key serves every attempt at one create. The create that follows a half-made object's delete is another. */
function idempotencyKeyFor({ plan, state, journal }: Execution, { key }: Instance): string {
  const deletes = resumableRuns(state).flatMap((run) => [
    ...readEvents(journal, { run, address: key, name: "DESTROY" }),
  ]);
  const attempt = deletes.filter(({ node = "" }) => isDoubtNode(node)).length;
  return state.doubts.get(key)?.idempotencyKey ?? sha256(JSON.stringify([plan.id, key, attempt])).slice(0, 32);
}

/** All that is needed to find a create's object after a kill, with what is there just before it. */
export async function createIntent(
  execution: Execution,
  instance: Instance,
  placement: Placement,
  { deposeAs }: ResourceChange,
  { after, planned }: Proposal,
): Promise<Intent> {
  const { schema, walk, providerAddress, key } = instance;
  // A look must know each place that is left out as a secret, or it would take that for an argument that is not set.
  const marked = walk.context.secrets.mark(after);
  const sensitivePaths = pathsMarked(marked, SENSITIVE);
  const shown = nullMarked(marked, SENSITIVE);
  const awaited = [...(sensitivePaths.length ? schema.block.attributes : [])].flatMap(([name, { sensitive }]) =>
    sensitive && attributeOf(after, name).kind === "unknown" ? name : [],
  );
  const takesKey = walk.context.providers.factories.get(providerAddress.source)?.takesIdempotencyKeys;
  const intent = {
    planned: encodeJson(unknownAsNull(unmarkDeep(shown)), schema.block.type),
    sensitivePaths,
    identity: candidateIdentity(schema, planned),
    deposeAs,
    awaitedSecrets: awaited.length ? awaited : undefined,
    idempotencyKey: takesKey ? idempotencyKeyFor(execution, instance) : undefined,
    ...intentFor(placement, "create"),
  };
  const earlier = execution.state.doubts.get(key);
  if (instance.mock && !earlier) return { ...intent, madeUp: true };
  // A new look would take the earlier attempt's object for one that was there before.
  if (earlier) return { ...intent, repeatable: earlier.repeatable, firstLook: earlier.firstLook };
  return { ...intent, ...(await execution.firstLooks.before(instance, intent)) };
}

/** Whether a create repeats the one in doubt. Other arguments or another provider could leave its object behind. */
export const isSameCreate = (state: State, earlier: Doubt, { planned, provider }: Intent): boolean =>
  (earlier.planned === planned && formatProvider(earlier.provider) === formatProvider(provider)) ||
  resumableRuns(state).includes(earlier.run);

export const firstLookOf = ({ firstLook }: Intent): TransitionFields["firstLook"] | undefined =>
  firstLook && { way: firstLook.way, error: firstLook.error, seen: firstLook.seen?.length };
