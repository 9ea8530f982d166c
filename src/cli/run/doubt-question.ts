import type { DoubtAnswer } from "../../engine/recovery/doubts.js";
import { callLines } from "../../records/doubt-text.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { offersFor } from "../../state/prospect.js";
import type { Context } from "../context.js";
import { plainLine, plainText } from "../render/style.js";
import { findingLines, idFormLines } from "./doubts.js";

/** Only a person at a terminal can answer. A wrapper could not. */
export const canAskAboutDoubts = ({ mayAsk, stdout, input, program }: Context): boolean =>
  mayAsk && stdout.isTerminal && input.isTerminal && !program.isStandIn;

const WAIT = ["wait", "decide later"] as const;

function choiceLines(doubt: Doubt): string[] {
  const { length } = offersFor(doubt);
  const choices =
    doubt.action === "create"
      ? [
          ...(length > 0 ? [[length > 1 ? `1 to ${length}` : "1", "it is the object with that number"]] : []),
          ["adopt ID", "it exists, is yours, and has this id"],
          [`taint ${length > 0 ? "1, taint " : ""}adopt ID`, "adopt it, and have it replaced"],
          ["retry", "it does not exist, so create it"],
          WAIT,
        ]
      : [...(doubt.action === "invoke" ? [["ran", "it has done its work"]] : []), ["retry", "do it again"], WAIT];
  return choices.map(([typed, meaning]) => `  ${typed}: ${meaning}`);
}

/** Undefined for what is none of the choices. A bare "adopt" means the sole candidate. */
function answerIn(typed: string, doubt: Doubt): DoubtAnswer | undefined {
  if (typed === "wait" || typed === "retry" || (typed === "ran" && doubt.action === "invoke")) return typed;
  const match = doubt.action === "create" && /^(taint\s+)?(?:(\d+)|adopt(?:\s+(.+))?)$/.exec(typed);
  if (!match) return undefined;
  const [, taint, number, id = doubt.foundId] = match;
  const adopt = number ? offersFor(doubt)[Number(number) - 1]?.id : id;
  return adopt === undefined ? undefined : { adopt, taint: taint !== undefined };
}

export async function askAboutDoubt(context: Context, doubt: Doubt, signal?: AbortSignal): Promise<DoubtAnswer> {
  const { stdout, style, input } = context;
  const idForm = doubt.action === "create" ? idFormLines(doubt) : [];
  const paragraphs = [callLines(doubt, true), findingLines(doubt), idForm, choiceLines(doubt)];
  stdout.line(`\n${style.bold(plainLine(`${objectKey(doubt)} is in doubt.`))}`);
  for (const lines of paragraphs) if (lines.length > 0) stdout.line(plainText(`${lines.join("\n")}\n\n`));
  for (;;) {
    const answer = answerIn((await input.ask("  Enter a choice [wait]: ", { signal }))?.trim() || "wait", doubt);
    if (answer) return answer;
    stdout.line("  That is none of the choices.");
  }
}
