import { plainLine } from "../render/style.js";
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
