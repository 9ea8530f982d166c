import type { Difference } from "../../state/looks.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { offersFor, prospectOf } from "../../state/prospect.js";
import { unlessEmpty } from "./parts.js";

const differenceToJson = ({ attribute, planned, found, forcesReplacement, identifies }: Difference) => ({
  attribute,
  planned,
  found,
  forces_replacement: forcesReplacement,
  identifies,
});

/** An entry of `in_doubt`, in a plan and in the status alike. */
export function doubtToJson(doubt: Doubt) {
  const { action, foundId, firstLook: first, secondLook: last } = doubt;
  return {
    address: objectKey(doubt),
    action,
    found_id: foundId,
    next: prospectOf(doubt),
    first_look: first && { way: first.way, seen: first.seen?.length, error: first.error },
    last_look: last && { way: last.way, verdict: last.verdict, tie: last.tie, error: last.error },
    id_form: last?.idForm,
    candidates: unlessEmpty(offersFor(doubt))?.map(({ id, isEarlier, differences }) => ({
      id,
      earlier: isEarlier,
      differences: differences?.map(differenceToJson),
    })),
  };
}
