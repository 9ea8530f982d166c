import type { Flags } from "../arguments.js";
import type { CommandTable } from "../command.js";
import {
  APPROVAL_FLAG,
  BACKUP_FLAG,
  JOURNAL_FLAGS,
  JSON_FLAG,
  KEEP_FLAG,
  LOCK_FLAGS,
  NOTE_FLAG,
  REMOTE_VERSION_FLAG,
  SENSITIVE_FLAG,
  SOURCE_VARIABLE_FLAGS,
  STATE_FILE_FLAG,
  STATE_FLAGS,
  STATE_OUT_FLAG,
} from "./flags.js";

const EDIT_FLAGS: Flags = { ...STATE_FLAGS, ...BACKUP_FLAG, ...SOURCE_VARIABLE_FLAGS, ...REMOTE_VERSION_FLAG };
const DRY_RUN_FLAG: Flags = { "dry-run": { help: "Only say what would be done." } };
const TAINTING = {
  operands: "ADDRESS",
  flags: { "allow-missing": { help: "Succeed even if there is no such instance." }, ...EDIT_FLAGS, ...STATE_OUT_FLAG },
};

export const STATE_COMMANDS: CommandTable = {
  output: {
    summary: "Print the stored values of the root module's outputs.",
    description: "A sensitive value is printed when it is named, and under -json.",
    operands: "[NAME]",
    flags: { raw: { help: "Print a string, number or bool as it is, for scripts." }, ...STATE_FILE_FLAG, ...JSON_FLAG },
    load: async () => (await import("../commands/output.js")).output,
  },
  show: {
    summary: "Show the state, a saved plan or state file, or a run.",
    description:
      'A run is its id, the beginning of that, or "last"; a file of that name comes first.\n' +
      "Of a run it tells who started it and from what, what was approved, what was done and what failed.",
    operands: "[FILE|RUN]",
    flags: {
      markdown: { help: "Print a saved plan or a run as a comment for a pull request." },
      "max-bytes": { value: "N", help: "With -markdown: the most that it may print. The default is GitHub's 65536." },
      ...SENSITIVE_FLAG,
      ...JOURNAL_FLAGS,
      ...JSON_FLAG,
    },
    load: async () => (await import("../commands/show.js")).show,
  },
  taint: {
    summary: "Mark an instance to be replaced by the next apply.",
    ...TAINTING,
    load: async () => (await import("../commands/state-edit.js")).taint,
  },
  untaint: {
    summary: "Take that mark away.",
    ...TAINTING,
    load: async () => (await import("../commands/state-edit.js")).untaint,
  },
  "state list": {
    summary: "List the instances in the state, or those under the given addresses.",
    operands: "[ADDRESS...]",
    flags: { id: { value: "ID", help: "Only the instances with this id." }, ...STATE_FILE_FLAG },
    load: async () => (await import("../commands/state-read.js")).list,
  },
  "state identities": {
    summary: "Print the resource identities of the instances in the state, or of those under the given addresses.",
    operands: "[ADDRESS...]",
    flags: {
      json: { help: "Print JSON. This is required." },
      id: { value: "ID", help: "Only the instances with this id." },
      ...STATE_FILE_FLAG,
    },
    load: async () => (await import("../commands/state-read.js")).identities,
  },
  "state show": {
    summary: "Show one instance's attributes.",
    operands: "ADDRESS",
    flags: { json: { help: "Print JSON, which includes sensitive values." }, ...STATE_FILE_FLAG },
    load: async () => (await import("../commands/state-read.js")).showInstance,
  },
  "state pull": {
    summary: "Print the state as a Terraform state file.",
    flags: {
      at: { value: "MOMENT", help: "The state as it was at this seq, run or time, with sensitive values masked." },
      ...SENSITIVE_FLAG,
      ...STATE_FILE_FLAG,
      ...SOURCE_VARIABLE_FLAGS,
    },
    load: async () => (await import("../commands/state-read.js")).pull,
  },
  "state push": {
    summary: 'Replace the state with a file, or with standard input for "-".',
    operands: "FILE",
    flags: { force: { help: "Do it even if the file is older, or belongs to another state." }, ...EDIT_FLAGS },
    load: async () => (await import("../commands/state-edit.js")).push,
  },
  "state mv": {
    summary: "Give an instance, a resource or a module another address.",
    operands: "SOURCE DESTINATION",
    flags: {
      ...DRY_RUN_FLAG,
      ...EDIT_FLAGS,
      "state-out": { value: "FILE", help: "Move it into this other local state file." },
      "backup-out": { value: "FILE", help: "Copy that other state here before changing it." },
    },
    load: async () => (await import("../commands/state-move.js")).move,
  },
  "state rm": {
    summary: "Forget instances without deleting their objects.",
    operands: "ADDRESS...",
    flags: { ...DRY_RUN_FLAG, ...EDIT_FLAGS },
    load: async () => (await import("../commands/state-edit.js")).remove,
  },
  "state replace-provider": {
    summary: "Hand the objects of one provider to another.",
    operands: "FROM TO",
    flags: { ...APPROVAL_FLAG, ...EDIT_FLAGS },
    load: async () => (await import("../commands/state-edit.js")).changeProvider,
  },
  "workspace list": {
    summary: "List the workspaces.",
    flags: JSON_FLAG,
    load: async () => (await import("../commands/workspace.js")).list,
  },
  "workspace show": {
    summary: "Print the current workspace's name.",
    load: async () => (await import("../commands/workspace.js")).show,
  },
  "workspace new": {
    summary: "Create a workspace, and select it.",
    operands: "NAME",
    flags: { state: { value: "FILE", help: "Start from a copy of this state file." }, ...LOCK_FLAGS, ...NOTE_FLAG },
    load: async () => (await import("../commands/workspace.js")).create,
  },
  "workspace select": {
    summary: "Switch to another workspace.",
    operands: "NAME",
    flags: { "or-create": { help: "Create it if it does not exist." } },
    load: async () => (await import("../commands/workspace.js")).select,
  },
  "workspace delete": {
    summary: "Delete a workspace that manages nothing.",
    operands: "NAME",
    flags: { force: { help: "Delete it even so, leaving its objects unmanaged." }, ...LOCK_FLAGS, ...KEEP_FLAG },
    load: async () => (await import("../commands/workspace.js")).remove,
  },
  "force-unlock": {
    summary: "Release a remote lock whose holder is gone.",
    operands: "LOCK_ID",
    flags: { force: { help: "Do not ask." } },
    load: async () => (await import("../commands/workspace.js")).forceUnlock,
  },
};
