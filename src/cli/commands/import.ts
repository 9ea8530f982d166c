import type { CommandHandler } from "../command.js";
import { plainLine } from "../render/style.js";
import { concludeEdit } from "../run/outcome.js";
import { withPreparedRun } from "../run/prepare.js";

export const importObject: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async ({ project, options, progress }) => {
    const [address, id] = [args.operand(0), args.operand(1)];
    context.say(plainLine(`${address}: Importing...`));
    const result = await project.import(address, id, options);
    progress.stop();
    return concludeEdit(context, result, [`\n${context.style.green("Import successful!")}`]);
  });
