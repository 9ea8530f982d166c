import { getSystemErrorMap } from "node:util";
import { codeOf } from "../../journal/fault.js";
import { DiagnosticError, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";

const USUAL_ADVICE = "Check that the disk has room, and that you may use the file and its folder.";
const PERMISSION_ADVICE = "Check that you may use the file and its folder.";
const ADVICE: Readonly<Record<string, string>> = {
  ENOENT: "Check the name, and the folder that cairn runs in.",
  EISDIR: "A folder is where a file should be.",
  ENOTDIR: "A file is where a folder should be.",
  EACCES: PERMISSION_ADVICE,
  EPERM: PERMISSION_ADVICE,
};

/** The message of anything that was thrown, without a final full stop. */
export const messageOf = (caught: unknown): string =>
  caught instanceof AggregateError && caught.errors.length > 0
    ? messageOf(caught.errors[0])
    : (caught instanceof Error ? caught.message || caught.name : String(caught)).replace(/\.$/, "");

/** Whether an error comes from the system, such as a full disk or a missing permission, and so is not a bug. */
export const isSystemFault = (caught: unknown): caught is NodeJS.ErrnoException =>
  caught instanceof Error && ("syscall" in caught || /^(SQLITE_|ERR_FS_)/.test(codeOf(caught)));

/** The system's own words for a fault, such as "no such file or directory". */
export const reasonOf = (fault: NodeJS.ErrnoException): string =>
  getSystemErrorMap().get(fault.errno ?? 0)?.[1] ?? messageOf(fault);

/** Turns what the system has refused into a diagnostic, and leaves other errors as they are. */
export function explainFault(summary: string, caught: unknown, range?: Range): unknown {
  if (!isSystemFault(caught)) return caught;
  const { code = "", path, dest = path }: NodeJS.ErrnoException & { dest?: string } = caught;
  const detail = `${dest ?? "The system says"}: ${reasonOf(caught)}.\n${ADVICE[code] ?? USUAL_ADVICE}`;
  return new DiagnosticError([error(summary, detail, range)]);
}

export function onDisk<Result>(summary: string, work: () => Result, range?: Range): Result {
  try {
    return work();
  } catch (caught) {
    throw explainFault(summary, caught, range);
  }
}

export const onDiskAsync = <Result>(summary: string, work: () => Promise<Result>): Promise<Result> =>
  work().catch((caught: unknown) => {
    throw explainFault(summary, caught);
  });
