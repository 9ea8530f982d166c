import type { Resolution } from "../../engine/api.js";
import { decodeEvent, type RecordedEvent } from "../../records/events.js";
import { isDoubtNode, withoutDoubt } from "../../records/node-id.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import { plainLine } from "../render/style.js";
import { doubtWarning } from "../run/doubts.js";
import { askingAboutDoubts } from "../run/execution.js";
import { exitStatus, nextStep, showHead } from "../run/outcome.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";
import { stepForTestState } from "../test/leftovers.js";

const ANSWERS =
  "Use -adopt=ID if the object was created, -adopt-found to take what cairn finds, or -retry if it was not. For an action, use -ran or -retry.";

/** The answer that the flags give, if they give one. */
function answerIn(args: Arguments): Resolution | undefined {
  const id = args.text("adopt");
  const switches = (["adopt-found", "retry", "ran"] as const).filter((name) => args.enabled(name));
  const given = [...(id === undefined ? [] : ["adopt"]), ...switches];
  if (given.length > 1) fail(`-${given[0]} and -${given[1]} cannot go together`, ANSWERS);
  const [force, taint] = [args.enabled("force"), args.enabled("taint")];
  if (id === undefined && (force || taint))
    fail(`-${force ? "force" : "taint"} needs -adopt=ID`, "It is about one object that you name.");
  if (id === "") fail("Missing value for -adopt", "Write it as -adopt=ID.");
  if (id !== undefined && args.operands.length !== 1)
    fail("-adopt takes one address", "Usage: cairn resolve -adopt=ID ADDRESS");
  if ((switches[0] === "retry" || switches[0] === "ran") && args.operands.length === 0)
    fail(`-${switches[0]} needs an address`, `Usage: cairn resolve -${switches[0]} ADDRESS...`);
  return id === undefined ? switches[0] : { adopt: id, force, taint };
}

function asking(prepared: PreparedRun): Resolution {
  const { answerDoubt } = askingAboutDoubts(prepared);
  return answerDoubt ? { ask: answerDoubt } : fail("Give one answer", `${ANSWERS} cairn asks only at a terminal.`);
}

/** What a person's answer has done. What a look settles has had its line of progress. */
function answerLine({ name, node = "", data: { settledBy, id, tainted } }: RecordedEvent): string[] {
  if (!isDoubtNode(node) || settledBy !== "person") return [];
  const address = withoutDoubt(node);
  if (name === "RETRY") return [`${address} is no longer in doubt, and may be tried again.`];
  if (name === "CONFIRM") return [`${address} is no longer in doubt, and counts as run.`];
  return [`Adopted the object${id === undefined ? "" : ` ${id}`} as ${address}${tainted ? ", to be replaced" : ""}.`];
}

export const resolve: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async (prepared) => {
    const { project, options, progress } = prepared;
    const answer = answerIn(args) ?? asking(prepared);
    const answered: string[] = [];
    project.events.subscribe((event) => answered.push(...answerLine(decodeEvent(event))));
    const result = await project.resolve(args.operands, answer, options);
    progress.stop();
    const { doubts } = result;
    // Somebody who has just been asked about the doubts has read all about them.
    const left = answer === "adopt-found" ? doubts.filter(({ action }) => action === "create") : [];
    await context.report([...result.diagnostics, ...left.map(doubtWarning)]);
    for (const line of answered) context.say(plainLine(line));
    const next = stepForTestState(args.text("state")) ?? nextStep(doubts, result.state?.undertaking?.status === "open");
    if (next && result.status !== "failed") context.say(next);
    showHead(context, result);
    return exitStatus(result);
  });
