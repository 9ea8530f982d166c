import { fail } from "../../syntax/diagnostic.js";
import type { CommandHandler, CommandTable } from "../command.js";
import type { DebuggedOperation } from "./sessions.js";
import { debugLive, debugRecorded } from "./sessions.js";
import { terminalFrontend } from "./terminal.js";

/** `commands` are the table's entries for "debug" and its subcommands, by which an editor's launches are parsed. */
export const debug =
  (commands: CommandTable): CommandHandler =>
  async (context, args) => {
    if (args.enabled("dap")) return (await import("./editor.js")).serveEditor(context, args, commands);
    if (!args.has("run")) {
      fail(
        "Nothing to debug",
        'Run "cairn debug apply", "plan" or "destroy", or name a recorded run, as in -run=last.',
      );
    }
    return debugRecorded(context, args, terminalFrontend(context));
  };

export const live =
  (operation: DebuggedOperation): CommandHandler =>
  (context, args) =>
    debugLive(context, args, operation, terminalFrontend(context));
