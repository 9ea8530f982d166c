import { compareInstances, formatInstance } from "../../config/address-text.js";
import type { GeneratedBlock } from "../../engine/generating/file.js";
import type { FinishedList } from "../../engine/querying/results.js";
import { hasErrors, warning } from "../../syntax/diagnostic.js";
import { type CommandHandler, EXIT } from "../command.js";
import { generationTarget, writeGenerated } from "../generated-file.js";
import { runOptions } from "../options.js";
import { projectFor } from "../project.js";
import { listLines, sendList, sendListStart } from "../render/lists.js";
import { plainLine } from "../render/style.js";

const blocksOf = ({ objects }: FinishedList): GeneratedBlock[] =>
  objects.flatMap(({ generated: it }) => (it ? { address: it.address, text: `${it.resource}\n\n${it.import}` } : []));

export const query: CommandHandler = async (context, args) => {
  const { messages } = context;
  const target = generationTarget(context, args);
  const project = await projectFor(context, args);
  const lists: FinishedList[] = [];
  const result = await project.query({
    ...runOptions(context, args),
    generateConfig: target !== undefined,
    onListStart: messages && ((list) => sendListStart(messages, list)),
    onList(list) {
      lists.push(list);
      if (messages) sendList(messages, list);
    },
  });
  lists.sort((a, b) => compareInstances(a.address, b.address));
  const shown = messages ? [] : lists;
  for (const list of shown) if (list.objects.length > 0) context.stdout.write(`${listLines(list).join("\n")}\n\n`);
  const empty = shown.filter(({ objects }) => objects.length === 0).map(({ address }) => formatInstance(address));
  const found = [
    ...(empty.length > 0 ? [warning("Some lists are empty", `Nothing was found for ${empty.join(", ")}.`)] : []),
    ...result.diagnostics,
  ];
  const written = target ? writeGenerated(context, target, lists.flatMap(blocksOf), found) : undefined;
  const diagnostics = written?.diagnostics ?? found;
  await context.report(diagnostics);
  if (written?.isWritten && !messages)
    context.say(plainLine(`Generated configuration is in ${target}. Review it, then plan.`));
  return result.status === "succeeded" && !hasErrors(diagnostics) ? EXIT.done : EXIT.failed;
};
