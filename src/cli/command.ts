import type { Arguments, CommandSyntax } from "./arguments.js";
import type { Context } from "./context.js";

/** What a run's exit status tells a pipeline. */
export const EXIT = { done: 0, failed: 1, changesPresent: 2, inDoubt: 3, deferred: 4 } as const;

/** Gives the exit status. A DiagnosticError that it throws is printed, and gives status 1. */
export type CommandHandler = (context: Context, args: Arguments) => Promise<number>;

/** An entry of the command table, in src/cli/table. */
export interface CommandDefinition extends CommandSyntax {
  readonly summary: string;
  readonly description?: string;
  /** Under `-json` it prints Terraform's stream of messages, diagnostics included. */
  readonly streams?: boolean;
  /** Imports the handler, so that a command pays at start-up for its own code only. */
  load(): Promise<CommandHandler>;
}

/** By full name, such as "state list". */
export type CommandTable = Readonly<Record<string, CommandDefinition>>;
