import type { CommandDefinition } from "../command.js";
import { AUDIT_COMMANDS } from "./audit.js";
import { CONFIGURATION_COMMANDS } from "./configuration.js";
import { DEBUG_COMMANDS } from "./debug.js";
import { INSTALL_COMMANDS } from "./install.js";
import { RUN_COMMANDS } from "./runs.js";
import { STATE_COMMANDS } from "./state.js";
import { TEST_COMMANDS } from "./test.js";

export const COMMANDS: ReadonlyMap<string, CommandDefinition> = new Map(
  Object.entries({
    ...INSTALL_COMMANDS,
    ...RUN_COMMANDS,
    ...CONFIGURATION_COMMANDS,
    ...TEST_COMMANDS,
    ...STATE_COMMANDS,
    ...AUDIT_COMMANDS,
    ...DEBUG_COMMANDS,
  }),
);

const USE_TERRAFORM = "Run it with Terraform or OpenTofu, which can share this folder.";

/** Terraform's commands that cairn lacks, each with what to do instead. */
export const REFUSED_COMMANDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "-install-autocomplete": '"cairn completion -help" says what to put in your start-up file.',
    env: 'Use "cairn workspace".',
    stacks: USE_TERRAFORM,
  }),
);

export const subcommandsOf = (group: string): string[] =>
  [...COMMANDS.keys()].filter((name) => name.startsWith(`${group} `));
