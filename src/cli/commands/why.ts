import { namesUnstoredValue } from "../../audit/addresses.js";
import { whyWithin } from "../../audit/why/why-within.js";
import { withHistory } from "../../history/history.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { runToJson } from "../render/log.js";
import { counted, plainLine } from "../render/style.js";
import { renderExplanation } from "../render/why.js";

export const explain: CommandHandler = async (context, args) => {
  const selector = args.text("run");
  const { address, explanations, others } = await withHistory(await projectFor(context, args), (history) =>
    whyWithin(history, args.operand(0), {
      run: selector === undefined ? undefined : history.run(selector),
      showSensitive: args.enabled("show-sensitive"),
    }),
  );
  if (args.enabled("json")) {
    await context.stdout.lines(explanations, (it) =>
      JSON.stringify({ ...it, time: new Date(it.time), run: runToJson(it.run) }),
    );
    return 0;
  }
  const where = selector === undefined ? "any run that the journal holds" : "that run";
  const nothing = namesUnstoredValue(address)
    ? `${plainLine(address)} has not failed, waited or been skipped in ${where}.\nFor a change of its value, ask about a resource or a root output that uses it.`
    : `${plainLine(address)} has not changed, failed, waited or been skipped in ${where}.`;
  context.say(explanations.map((it) => renderExplanation(it, context.style)).join("\n\n") || nothing);
  if (others > 0)
    context.say(`\nThose are the latest. To ask about one of the ${counted(others, "other")}, give its whole address.`);
  return 0;
};
