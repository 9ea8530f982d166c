import { BUILT_IN_PROVIDER } from "../config/address.js";
import type { Candidate, Verdict } from "./looks.js";
import type { Doubt } from "./object.js";

/** The providers whose creates may be repeated, since they change nothing outside the state or do the same again. */
const HARMLESS_PROVIDERS = new Set([
  BUILT_IN_PROVIDER,
  ...["null", "random", "time", "tls", "local"].map((type) => `registry.terraform.io/hashicorp/${type}`),
]);

export const isHarmless = ({ provider, madeUp }: Pick<Doubt, "provider" | "madeUp">): boolean =>
  madeUp === true || HARMLESS_PROVIDERS.has(provider.source);

/** Whether a create leaves the same however often it is made. One that only its key makes repeatable is no put. */
export const isPut = ({ repeatable, idempotencyKey }: Pick<Doubt, "repeatable" | "idempotencyKey">): boolean =>
  repeatable === true && idempotencyKey === undefined;

/** What the next run will do about a doubt, as far as its record tells. */
export type Prospect =
  /** It reads the object, and finishes the update or the delete. */
  | "read"
  /** It makes the create again. */
  | "repeat"
  /** It looks for the object, and has all that it needs to judge what it finds. */
  | "look"
  /** It looks, or repeats, if it can, and a person may have to answer all the same. */
  | "try"
  /** It waits for a person. */
  | "ask";

const PROMISING: ReadonlySet<Verdict> = new Set(["taken", "absent", "not_ready"]);
/** These tell of the look, and not of the object, so the next one may do better. */
const PASSING: ReadonlySet<Verdict> = new Set(["look_failed", "elsewhere"]);

export function prospectOf(doubt: Doubt): Prospect {
  const { action, planned, repeatable, firstLook, secondLook } = doubt;
  if (action !== "create") return action === "provision" || action === "invoke" ? "ask" : "read";
  if (isHarmless(doubt)) return "repeat";
  if (planned === undefined) return "ask";
  if (secondLook && !PROMISING.has(secondLook.verdict))
    return repeatable || PASSING.has(secondLook.verdict) ? "try" : "ask";
  if (repeatable) return "repeat";
  return secondLook || firstLook?.seen ? "look" : "try";
}

export const mayNeedAnswer = (doubt: Doubt): boolean => ["try", "ask"].includes(prospectOf(doubt));

/** The objects on offer for a create. One that was never compared with the plan has no `differences`. */
export function offersFor({ foundId, secondLook }: Doubt): (Partial<Candidate> & Pick<Candidate, "id">)[] {
  const candidates = secondLook?.candidates ?? [];
  const isReported = foundId !== undefined && !candidates.some(({ id }) => id === foundId);
  return isReported ? [{ id: foundId }, ...candidates] : [...candidates];
}
