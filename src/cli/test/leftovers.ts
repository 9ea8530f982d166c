import { dirname } from "node:path";
import type { Leftover } from "../../engine/testing/results.js";
import { objectKey } from "../../state/object.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { isTestState } from "../../system/own-files.js";
import { shellWord } from "../../system/shell-word.js";
import { doubtWarning } from "../run/doubts.js";

export const stateFlag = (statePath: string): string => `-state=${shellWord(statePath)}`;

export const cleanupCommand = (journalDirectory = "."): string =>
  `cairn test -cleanup${journalDirectory === "." ? "" : ` -journal-dir=${shellWord(journalDirectory)}`}`;

/** The next step if `-state` names the state of a test. The usual ones would act on the module's own state. */
export function stepForTestState(statePath = ""): string | undefined {
  if (!isTestState(statePath)) return undefined;
  const journalDirectory = dirname(dirname(statePath));
  return `This is the state of a test. "${cleanupCommand(journalDirectory)}" destroys what it has left.`;
}

/** One line for each object, and for each create that may have made one. */
export function leftLines({ objects, doubts }: Leftover): string[] {
  const creates = doubts.filter(({ action }) => action === "create");
  return [
    ...objects.map(({ instance, deposed }) => `  - ${instance}${deposed ? ` (deposed ${deposed})` : ""}`),
    ...creates.map((doubt) => `  - ${objectKey(doubt)}, whose create was cut off`),
  ];
}

/** The warnings about its doubts, whose commands name the test's state. */
export const doubtWarnings = ({ doubts, statePath }: Leftover): Diagnostic[] =>
  doubts.map(doubtWarning).map((warning) => ({
    ...warning,
    detail: warning.detail?.replace(/(?<=^ {2}cairn resolve)(?= )/gm, () => ` ${stateFlag(statePath)}`),
  }));

export const leftToJson = ({ objects, doubts, statePath }: Leftover): object => ({
  failed_resources: objects.map(({ instance, deposed }) => ({ instance, deposed_key: deposed })),
  in_doubt: doubts.map(objectKey),
  state: statePath,
});
