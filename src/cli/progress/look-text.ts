import { TIE_WORDS, withWay } from "../../records/look-text.js";
import { plainLine } from "../render/style.js";
import type { LookDecision } from "./look-decisions.js";
import { formatSeconds } from "./step-text.js";

export type LookWaitReason = "late" | "not_ready";

const WAITS: Readonly<Record<LookWaitReason, string>> = {
  late: "a new object may show late",
  not_ready: "the object is still being set up",
};

export function describeLookWait(addresses: readonly string[], reason: LookWaitReason, seconds: number): string {
  const others = addresses.length > 1 ? ` and ${addresses.length - 1} more` : "";
  return plainLine(`${addresses[0]}${others}: Looking in ${formatSeconds(seconds)}, since ${WAITS[reason]}...`);
}

export function describeDecision({ address, decision, way, tie, id }: LookDecision): string {
  if (decision === "repeat")
    return plainLine(`${address}: ${withWay("Looked", way)} and found nothing, so the create may be repeated`);
  const evidence = tie ? `, tied to its create by ${TIE_WORDS[tie]},` : "";
  const deed = decision === "take" ? "taken" : "taken to be replaced";
  return plainLine(`${address}: Found${evidence} and ${deed}${id === undefined ? "" : ` [id=${id}]`}`);
}
