import type { CommandTable } from "../command.js";
import {
  APPROVAL_FLAG,
  BACKUP_FLAG,
  DESTROY_PLANNING_FLAGS,
  INPUT_FLAG,
  JSON_FLAG,
  LOOK_FLAGS,
  PLANNING_FLAGS,
  POLICY_FLAG,
  REMOTE_VERSION_FLAG,
  REPLACE_FLAG,
  RUN_FLAGS,
  STATE_FILE_FLAG,
  STATE_FLAGS,
  STATE_OUT_FLAG,
  TARGET_FLAGS,
} from "./flags.js";

const INVOKE_FLAG = {
  invoke: { value: "ACTION", help: "Only run this action. With it, -target chooses among the action's callers." },
};

export const RUN_COMMANDS: CommandTable = {
  plan: {
    summary: "Show what an apply would change.",
    flags: {
      out: { value: "FILE", help: 'Save the plan for "cairn apply FILE". It holds secrets.' },
      "detailed-exitcode": {
        help: "Exit 0 if there is nothing to do, 2 if there is or something is in doubt, and 1 on error.",
      },
      "generate-config-out": {
        value: "FILE",
        help: "Write a resource block for each import that has none to this new file.",
      },
      recovery: { help: "List the creates that would need a person if the apply were killed in them." },
      look: { on: true, help: "With -recovery: judge an apply that is given -look=false." },
      ...PLANNING_FLAGS,
      ...INVOKE_FLAG,
      ...POLICY_FLAG,
      ...RUN_FLAGS,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/plan.js")).plan,
  },
  apply: {
    summary: "Create, change and delete objects to match the configuration.",
    description:
      "It plans, asks and applies, round after round until nothing is deferred.\n" +
      "Given a saved plan, it applies that one round without asking, and exits 4 if work is left deferred.\n" +
      "It exits 3 while an object is in doubt.",
    operands: "[PLAN]",
    flags: {
      ...APPROVAL_FLAG,
      ...POLICY_FLAG,
      ...PLANNING_FLAGS,
      ...INVOKE_FLAG,
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
      ...BACKUP_FLAG,
      ...STATE_OUT_FLAG,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/apply.js")).apply,
  },
  destroy: {
    summary: "Delete every object in the state.",
    flags: {
      ...APPROVAL_FLAG,
      ...POLICY_FLAG,
      ...DESTROY_PLANNING_FLAGS,
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
      ...BACKUP_FLAG,
      ...STATE_OUT_FLAG,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/apply.js")).destroy,
  },
  status: {
    summary: "Show the last run that changed things, what is left of it, and what to type next.",
    flags: { ...STATE_FILE_FLAG, ...JSON_FLAG },
    load: async () => (await import("../commands/status.js")).status,
  },
  resume: {
    summary: "Finish an apply or destroy that failed or was interrupted.",
    description:
      "It uses the recorded plan, configuration and variables, and takes no action that was not approved.\n" +
      "It stops where the files or variables differ from those. Ephemeral variables must be given again.\n" +
      "It exits 3 while an object is in doubt, and 4 if a saved plan leaves work deferred.",
    flags: {
      ...APPROVAL_FLAG,
      ...POLICY_FLAG,
      "as-recorded": { help: "Go on even where the files or variables differ from those approved." },
      "change-policy": { help: "Go on with the -policy options given now, or none, in place of the run's." },
      "in-doubt": {
        value: "ANSWER",
        choices: ["retry"],
        help: "Repeat each call in doubt, at the risk of a duplicate.",
      },
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/resume.js")).resume,
  },
  abandon: {
    summary: "Give up an unfinished apply or destroy, and delete its secrets.",
    description: "It changes no object. What the run has done stays done, and its doubts stay until they are settled.",
    flags: { ...APPROVAL_FLAG, ...INPUT_FLAG, ...STATE_FLAGS, ...JSON_FLAG },
    streams: true,
    load: async () => (await import("../commands/abandon.js")).abandon,
  },
  rollback: {
    summary: "Apply the recorded configuration and variables of an earlier apply.",
    description:
      "By default it goes back to the last successful apply before the latest change.\n" +
      "It plans against today's objects, asks, and applies. It brings back no data, and changes no file.\n" +
      "Variables that the journal does not hold must be given again. It exits 3 while an object is in doubt.",
    operands: "[RUN]",
    flags: {
      ...APPROVAL_FLAG,
      ...POLICY_FLAG,
      accept: {
        value: "KIND",
        choices: ["files", "modules", "providers"],
        help: "Take these as they are today, although they differ from the run's. May be repeated.",
      },
      ...REPLACE_FLAG,
      ...DESTROY_PLANNING_FLAGS,
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
      ...BACKUP_FLAG,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/rollback.js")).rollback,
  },
  resolve: {
    summary: "Say what became of an object or an action that is in doubt.",
    description:
      "With no answer, at a terminal, it asks about each address, or about every doubt.\n" +
      "That and -adopt-found exit 3 if one of their doubts is left.",
    operands: "[ADDRESS...]",
    flags: {
      adopt: { value: "ID", help: "It was created, and has this id: an import id, or a candidate's." },
      force: { help: "With -adopt: take it although it does not look like the planned object." },
      taint: { help: "With -adopt: take it, and have it replaced." },
      "adopt-found": { help: "Look again, and take the candidate of each create that has just one." },
      retry: { help: "It was not created, or did not run: allow the call again. It takes several addresses." },
      ran: { help: "The action has done its work: do not run it again. It takes several addresses." },
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
    },
    load: async () => (await import("../commands/resolve.js")).resolve,
  },
  refresh: {
    summary: "Bring the state up to date with the real objects, without asking.",
    description: '"cairn apply -refresh-only" does the same, and shows what it found first.',
    flags: {
      ...TARGET_FLAGS,
      ...POLICY_FLAG,
      ...LOOK_FLAGS,
      ...RUN_FLAGS,
      ...BACKUP_FLAG,
      ...STATE_OUT_FLAG,
      ...JSON_FLAG,
    },
    streams: true,
    load: async () => (await import("../commands/apply.js")).refresh,
  },
  import: {
    summary: "Put an existing object into the state, under the address of a resource block.",
    operands: "ADDRESS ID",
    flags: {
      config: { value: "DIR", help: "Read the configuration from this folder. All else stays in the current one." },
      ...RUN_FLAGS,
      ...BACKUP_FLAG,
      ...STATE_OUT_FLAG,
      ...REMOTE_VERSION_FLAG,
    },
    refused: { "allow-missing-config": "Terraform has dropped it too. Write the resource block first." },
    load: async () => (await import("../commands/import.js")).importObject,
  },
};
