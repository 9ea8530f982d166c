import { readFileSync } from "node:fs";
import { type Folder, jsonLines } from "../support/cli.js";

export const assertion = (condition, message = '"Does not hold."') =>
  `assert {\n condition = ${condition}\n error_message = ${message}\n}\n`;

export const runBlock = (name, ...parts) => `run "${name}" {\n${parts.join("\n")}\n}\n`;

export const variables = (values) =>
  `variables {\n${Object.entries(values)
    .map(([name, value]) => `${name} = ${value}\n`)
    .join("")}}\n`;

export const PLAN = "command = plan";

/** Runs the tests, and gives each run's status in the order in which they ended. */
export async function outcomeOf(folder: Folder, words = "", invocation = {}) {
  const { status, stdout } = await folder.run(`test -json ${words}`, invocation);
  const messages = jsonLines(stdout);
  const ended = messages.filter(({ test_run }) => test_run?.progress === "complete").map(({ test_run }) => test_run);
  return {
    status,
    messages,
    runs: ended.map(({ run, status }) => `${run} ${status}`),
    journalOf: (name) => ended.find(({ run }) => run === name).journal,
    errors: messages
      .filter(({ diagnostic }) => diagnostic?.severity === "error")
      .map(({ diagnostic }) => diagnostic.summary),
  };
}

export const keptFiles = (folder: Folder) =>
  folder.files().filter((name) => name.includes(".tftest.cairn/") && !name.endsWith(".gitignore"));

export const keptFilesHolding = (folder: Folder, text) =>
  keptFiles(folder).filter((name) => readFileSync(folder.path(name)).includes(text));
