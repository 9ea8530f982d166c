import type { CommandDefinition, CommandTable } from "../command.js";
import type { DebuggedOperation } from "../debug/sessions.js";
import { SENSITIVE_FLAG, STATE_FILE_FLAG } from "./flags.js";
import { RUN_COMMANDS } from "./runs.js";

/** "debug plan" and its like take the arguments of the command that they run. */
function live(operation: DebuggedOperation, moment: string): CommandDefinition {
  const { operands, refused, flags: { json: _, ...flags } = {} } = RUN_COMMANDS[operation] ?? {};
  return {
    summary: `Run "cairn ${operation}", and pause before any ${moment}.`,
    description: 'It starts paused, and reads commands from a terminal or a pipe. Its command "help" lists them.',
    operands,
    flags: { ...flags, ...SENSITIVE_FLAG },
    refused: { ...refused, json: 'A program drives the debugger through "cairn debug -dap".' },
    load: async () => (await import("../debug/start.js")).live(operation),
  };
}

export const DEBUG_COMMANDS: CommandTable = {
  debug: {
    summary: "Walk through a recorded run, forwards and backwards.",
    description: "It starts no provider, takes no lock and changes nothing.",
    flags: {
      run: { value: "RUN", help: 'The run: its id, the beginning of that, or "last".' },
      dap: { help: "Serve an editor over the Debug Adapter Protocol, on standard input and output." },
      ...SENSITIVE_FLAG,
      ...STATE_FILE_FLAG,
    },
    load: async () => (await import("../debug/start.js")).debug(DEBUG_COMMANDS),
  },
  "debug plan": live("plan", "instance is planned"),
  "debug apply": live("apply", "write"),
  "debug destroy": live("destroy", "delete"),
  ui: {
    summary: "Serve a page with the graph and the timeline of any run.",
    description:
      "It listens on loopback only, changes nothing and takes no lock. The URL that it prints holds a token.",
    flags: {
      run: { value: "RUN", help: "Open the page at this run. By default it follows the newest." },
      port: { value: "N", help: "Listen on this port. By default any free one." },
      ...SENSITIVE_FLAG,
      ...STATE_FILE_FLAG,
    },
    load: async () => (await import("../commands/ui.js")).ui,
  },
};
