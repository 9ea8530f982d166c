import type { Run } from "../command.js";
import { plainLine } from "../render/style.js";
import { concludeEdit } from "../run/outcome.js";
import { withSession } from "../run/session.js";

export const importObject: Run = (context, args) =>
  withSession(context, args, async ({ project, options, progress }) => {
    const [address, id] = [args.operand(0), args.operand(1)];
    context.say(plainLine(`${address}: Importing...`));
    const result = await project.import(address, id, options);
    progress.stop();
    return concludeEdit(context, result, [`\n${context.style.green("Import successful!")}`]);
  });
