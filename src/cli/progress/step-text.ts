import { plainLine } from "../render/style.js";
import type { ProgressStep } from "./steps.js";

const WORDS = new Map<string, readonly [doing: string, deed: string]>([
  ["create", ["Creating", "Creation"]],
  ["update", ["Modifying", "Modifications"]],
  ["delete", ["Destroying", "Destruction"]],
  ["read", ["Reading", "Read"]],
  ["refresh", ["Refreshing state", "Refresh"]],
  ["open", ["Opening", "Opening"]],
  ["renew", ["Renewing", "Renewal"]],
  ["close", ["Closing", "Closing"]],
]);

const wordsFor = (action: string) => WORDS.get(action) ?? ["Applying", "Apply"];

export const doing = (action: string): string => wordsFor(action)[0].toLowerCase();

export function formatSeconds(seconds: number): string {
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}h${minutes % 60}`}m${seconds % 60}s`;
}

function happening(step: ProgressStep): string {
  if (step.activity === "provision") {
    return step.stage === "start"
      ? `Provisioning with '${step.action}'...`
      : `(${step.action}) Provisioning ${step.stage}`;
  }
  const [verb, deed] = wordsFor(step.action);
  const id = step.id === undefined ? "" : ` [id=${step.id}]`;
  const time = formatSeconds(step.seconds);
  if (step.stage === "start") return `${verb}...${id}`;
  if (step.stage === "progress") return `Still ${doing(step.action)}... [${time} elapsed]`;
  if (step.container) return `Destroyed with ${step.container}`;
  if (step.activity === "refresh") return `${deed} complete${id}`;
  return `${deed} ${step.inDoubt ? "in doubt" : step.stage} after ${time}${id}`;
}

/** The lines that CI logs are searched for, such as "a.b: Creation complete after 2s [id=c]". */
export const describeStep = (step: ProgressStep): string => plainLine(`${step.label}: ${happening(step)}`);

export const describeHeld = ({ label, seconds }: ProgressStep): string =>
  plainLine(`${label}: Waiting for the journal before the call is sent... [${formatSeconds(seconds)} elapsed]`);
