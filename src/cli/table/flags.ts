import type { Flags } from "../arguments.js";

export const JSON_FLAG: Flags = { json: { help: "Print JSON." } };

export const SENSITIVE_FLAG: Flags = { "show-sensitive": { help: "Show sensitive values." } };

export const INPUT_FLAG: Flags = { input: { on: true, help: "Never ask; fail where an answer is missing." } };

export const LOCK_FLAGS: Flags = {
  lock: { on: true, help: "Take no lock. This is unsafe while others may use the state." },
  "lock-timeout": { value: "DURATION", help: "Wait this long for the lock, such as 30s or 5m." },
};

export const STATE_FILE_FLAG: Flags = {
  state: { value: "FILE", help: "Use this local state file instead of terraform.tfstate." },
};

/** For every command that only reads the past. */
export const JOURNAL_FLAGS: Flags = {
  ...STATE_FILE_FLAG,
  journal: { value: "FILE", help: "Read this journal file, such as an archive, instead of the state's." },
};

export const KEEP_FLAG: Flags = {
  keep: {
    value: "SIDE",
    choices: ["file", "journal"],
    help: "Which wins if the state file and the journal both changed.",
  },
};

export const NOTE_FLAG: Flags = {
  note: { value: "KEY=VALUE", secret: true, help: "Record this with the run, such as a ticket. May be repeated." },
};

/** For every command that opens the state to change it. */
export const STATE_FLAGS: Flags = { ...LOCK_FLAGS, ...STATE_FILE_FLAG, ...KEEP_FLAG, ...NOTE_FLAG };

export const BACKUP_FLAG: Flags = {
  backup: { value: "FILE", help: "Copy the state here before changing it." },
};

export const VARIABLE_FLAGS: Flags = {
  var: { value: "NAME=VALUE", secret: true, help: "Set an input variable. May be repeated." },
  "var-file": { value: "FILE", help: "Read input variables from a file. May be repeated." },
};

/** For commands that need variables only to work out module sources. */
export const SOURCE_VARIABLE_FLAGS: Flags = {
  var: { value: "NAME=VALUE", secret: true, help: "Set a variable that a module's source uses. May be repeated." },
  "var-file": { value: "FILE", help: "Read such variables from a file. May be repeated." },
};

export const PARALLELISM_FLAG: Flags = {
  parallelism: {
    value: "N|auto",
    word: "auto",
    help: "How many operations run at once. The default is 10; auto fits each provider.",
  },
};

/** For every command that calls providers. */
export const RUN_FLAGS: Flags = { ...VARIABLE_FLAGS, ...INPUT_FLAG, ...STATE_FLAGS, ...PARALLELISM_FLAG };

/** For every command that may look for the object of a create. */
export const LOOK_FLAGS: Flags = {
  look: { on: true, help: "Do not look for a create's object, before it or after a kill." },
  "look-timeout": { value: "DURATION", help: "How long the look before a create may take. The default is 10s." },
  "look-again": { value: "DURATION", help: "How late a new object may show in a look. The default is 10s." },
};

export const TARGET_FLAGS: Flags = {
  target: { value: "ADDRESS", help: "Only this resource or module, with what it needs. May be repeated." },
  exclude: { value: "ADDRESS", help: "Leave out this resource or module, and what needs it. May be repeated." },
};

export const DESTROY_PLANNING_FLAGS: Flags = {
  ...TARGET_FLAGS,
  refresh: { on: true, help: "Trust the state instead of reading the real objects." },
  "minimal-refresh": { help: "Read only the objects that would change, and what those need." },
  defer: { on: true, help: "Fail on unknown counts and keys instead of deferring them." },
  "allow-deferral": { on: true, help: "The same as -defer=false." },
  cascade: { on: true, help: "Delete each object, even where its container would take it along." },
};

export const REPLACE_FLAG: Flags = {
  replace: { value: "ADDRESS", help: "Replace this instance even if nothing changed. May be repeated." },
};

export const PLANNING_FLAGS: Flags = {
  destroy: { help: "Plan to delete every object." },
  "refresh-only": { help: "Only bring the state up to date with the real objects." },
  ...REPLACE_FLAG,
  ...DESTROY_PLANNING_FLAGS,
};

export const APPROVAL_FLAG: Flags = { "auto-approve": { help: "Do not ask for approval." } };

export const POLICY_FLAG: Flags = {
  policy: {
    value: "COMMAND",
    secret: true,
    help: "Give each round's plan to this command, as JSON, and stop unless it exits 0. May be repeated.",
  },
};

export const STATE_OUT_FLAG: Flags = {
  "state-out": { value: "FILE", help: "Write the new state to this local file, and leave the one that is read." },
};

export const REMOTE_VERSION_FLAG: Flags = {
  "ignore-remote-version": { help: "No effect, as with every backend but that of HCP Terraform." },
};

export const TEST_DIRECTORY_FLAG: Flags = {
  "test-directory": {
    value: "DIR",
    help: "The folder of test files, beside those in the module's own. By default, tests.",
  },
};
