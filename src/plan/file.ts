import { createHash } from "node:crypto";
import { decodeState, encodeState } from "../state/snapshot.js";
import { fail } from "../syntax/diagnostic.js";
import { requireRoomToRead } from "../syntax/refusal.js";
import { bytesToParse } from "../values/json-measure.js";
import type { Plan } from "./plan.js";
import { restorePlan, type StoredPlan, storePlan } from "./stored-plan.js";

// A plan file is a header line, a line of JSON for the plan, and then its prior state.
const MAGIC = "cairn-plan ";
const PLAIN_FORMAT = 1;
/** The prior state shares lists of dependencies, which a further line holds. */
const SHARING_FORMAT = 2;
/** It has to do with actions, or has a replacement that forgets. An earlier release would pass over either. */
const EXTENDED_FORMAT = 3;
const HEADER = /^cairn-plan (\d+) (\S*)\n/;
const ZIP_MAGIC = "PK\u0003\u0004";
const WAY_OUT = 'Make a new one with "cairn plan -out=FILE".';

const checksum = (text: string): string => createHash("sha256").update(text).digest("hex");

function formatOf(
  { changes, deferred, invocations, deferredInvocations, basis, priorState }: Plan,
  state: string,
): number {
  const doubtsAction = [...priorState.doubts.values()].some(({ action }) => action === "invoke");
  const forgetsOld = [...changes, ...deferred.map(({ change }) => change)].some(
    ({ action }) => action === "create-forget",
  );
  if (invocations || deferredInvocations || basis.owed || doubtsAction || forgetsOld) return EXTENDED_FORMAT;
  return state.includes("\n") ? SHARING_FORMAT : PLAIN_FORMAT;
}

export function encodePlan(plan: Plan): string {
  const state = encodeState(plan.priorState);
  const body = `${JSON.stringify(storePlan(plan))}\n${state}`;
  return `${MAGIC}${formatOf(plan, state)} ${checksum(body)}\n${body}`;
}

/** Whether the text is meant as a plan, cairn's or Terraform's, rather than a state file. */
export const looksLikePlan = (text: string): boolean => text.startsWith(MAGIC) || text.startsWith(ZIP_MAGIC);

export function decodePlan(text: string, name = "the plan"): Plan {
  if (text.startsWith(ZIP_MAGIC))
    fail(
      "Plan file from another tool",
      `${name} is a zip archive, as Terraform's and OpenTofu's plans are. cairn reads only its own. ${WAY_OUT}`,
    );
  if (!text.startsWith(MAGIC))
    fail("Not a plan file", `${name} ${text ? "is not a plan that cairn saved" : "is empty"}. ${WAY_OUT}`);
  const [header = "", version, sum] = HEADER.exec(text) ?? [];
  if (version !== undefined && ![PLAIN_FORMAT, SHARING_FORMAT, EXTENDED_FORMAT].includes(Number(version)))
    fail(
      "Plan file from another version of cairn",
      `${name} is in format ${version}, and this cairn reads formats up to ${EXTENDED_FORMAT}. Apply it with the cairn that saved it, or plan again.`,
    );
  const body = text.slice(header.length);
  if (sum !== checksum(body))
    fail(
      "Damaged plan file",
      `${name} was cut short or altered after it was saved, if only in its line endings. ${WAY_OUT}`,
    );
  // The values of a plan are texts within its JSON, and take many times their length once they are unpacked.
  requireRoomToRead(name, bytesToParse(body) + 4 * body.length);
  const split = body.indexOf("\n");
  try {
    const stored: StoredPlan = JSON.parse(body.slice(0, split));
    return restorePlan(stored, decodeState(body.slice(split + 1)));
  } catch {
    return fail(
      "Damaged plan file",
      `${name} has a right checksum, but does not hold a plan as cairn saves one. ${WAY_OUT}`,
    );
  }
}
