import type { CommandTable } from "../command.js";
import {
  INPUT_FLAG,
  JSON_FLAG,
  SOURCE_VARIABLE_FLAGS,
  STATE_FILE_FLAG,
  TEST_DIRECTORY_FLAG,
  VARIABLE_FLAGS,
} from "./flags.js";

export const CONFIGURATION_COMMANDS: CommandTable = {
  validate: {
    summary: "Check the configuration, without the state or any real object.",
    flags: {
      query: { help: "Check the query files too." },
      "no-tests": { help: "Leave out the test files, and the modules that they run." },
      ...TEST_DIRECTORY_FLAG,
      ...SOURCE_VARIABLE_FLAGS,
      ...JSON_FLAG,
    },
    load: async () => (await import("../commands/validate.js")).validate,
  },
  fmt: {
    summary: "Rewrite configuration files in the standard layout.",
    description: 'A target is a file, a folder, or "-" for standard input. The default is the current folder.',
    operands: "[TARGET...]",
    flags: {
      check: { help: "Change nothing, and exit 3 if a file is not in the standard layout." },
      diff: { help: "Show the changes." },
      recursive: { help: "Go into subfolders too." },
      list: { on: true, help: "Do not list the files that differ." },
      write: { on: true, help: "Do not change the files." },
    },
    load: async () => (await import("../commands/fmt.js")).fmt,
  },
  console: {
    summary: "Evaluate expressions against the configuration and the state.",
    description: "From a pipe it evaluates every line, and prints the last result.",
    flags: {
      scope: { value: "MODULE", help: 'Evaluate inside this module instance, such as module.a["x"].' },
      at: { value: "MOMENT", help: "Evaluate against what was recorded then: a seq, a run or a time." },
      "show-sensitive": { help: "With -at, show sensitive values." },
      ...VARIABLE_FLAGS,
      ...INPUT_FLAG,
      ...STATE_FILE_FLAG,
    },
    refused: { plan: '"cairn debug plan" evaluates expressions against a plan.' },
    load: async () => (await import("../commands/console.js")).evaluateLines,
  },
  graph: {
    summary: "Print what depends on what, for Graphviz or Mermaid.",
    flags: {
      format: {
        value: "FORMAT",
        choices: ["dot", "mermaid"],
        help: "The language of the drawing. The default is dot.",
      },
      type: {
        value: "TYPE",
        choices: ["plan", "plan-refresh-only", "plan-destroy", "apply"],
        help: "Include variables, locals, outputs and providers. plan-destroy orders the resources for deleting.",
      },
      plan: { value: "FILE", help: "Draw the configuration in this saved plan, as with -type=apply." },
      "draw-cycles": { help: "Colour the edges of each cycle." },
      "module-depth": { value: "N", help: "No effect, as in Terraform: every module is drawn." },
      ...SOURCE_VARIABLE_FLAGS,
    },
    load: async () => (await import("../commands/graph.js")).graph,
  },
  query: {
    summary: "Find existing objects with the list blocks of the .tfquery.hcl files.",
    description: "It changes nothing, takes no lock, and is not journalled.",
    flags: {
      "generate-config-out": {
        value: "FILE",
        help: "Write a resource and an import block for each object to this new file.",
      },
      ...VARIABLE_FLAGS,
      ...INPUT_FLAG,
      ...JSON_FLAG,
    },
    refused: { policies: "It is an experiment of Terraform's, for the policies of HCP Terraform." },
    streams: true,
    load: async () => (await import("../commands/query.js")).query,
  },
  modules: {
    summary: "Show the modules that the configuration calls, with their sources and versions.",
    flags: { ...SOURCE_VARIABLE_FLAGS, ...JSON_FLAG },
    load: async () => (await import("../commands/modules.js")).modules,
  },
  providers: {
    summary: "Show the providers that the configuration and the state need.",
    flags: { ...SOURCE_VARIABLE_FLAGS, ...TEST_DIRECTORY_FLAG },
    load: async () => (await import("../commands/providers.js")).providers,
  },
  "providers schema": {
    summary: "Print the schemas of those providers.",
    flags: { json: { help: "Print JSON. This is required." }, ...SOURCE_VARIABLE_FLAGS },
    load: async () => (await import("../commands/providers.js")).schema,
  },
  completion: {
    summary: "Print the script that completes cairn's words in bash, zsh or fish.",
    description: "For bash or zsh, put a line such as this in its start-up file:\n  source <(cairn completion bash)",
    operands: "SHELL",
    load: async () => (await import("../commands/completion.js")).completion,
  },
  "metadata functions": {
    summary: "Print the signatures of the built-in functions.",
    flags: { json: { help: "Print JSON. This is required." } },
    load: async () => (await import("../commands/metadata.js")).functions,
  },
  version: {
    summary: "Show the version of cairn and of the selected providers.",
    flags: JSON_FLAG,
    load: async () => (await import("../commands/version.js")).version,
  },
};
