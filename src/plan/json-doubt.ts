import { type Doubt, objectKey } from "../state/object.js";

/** An entry of `in_doubt`, in a plan and in the status alike. */
export const doubtToJson = (doubt: Doubt) => ({
  address: objectKey(doubt),
  action: doubt.action,
  found_id: doubt.foundId,
});
