import type { RunRecord } from "../../history/runs.js";

export interface SourceLine {
  readonly number: number;
  readonly text: string;
  /** Present where the line was edited. A removed line has its old number. */
  readonly edit?: "removed" | "added";
}

/** A place in a recorded configuration. */
export interface Source {
  readonly file: string;
  readonly lines: readonly SourceLine[];
}

/** One link of a chain. Its texts are masked, but not escaped for any medium. */
export interface Reason {
  readonly text: string;
  readonly notes?: readonly string[];
  readonly source?: Source;
  readonly because: readonly Reason[];
  /** The journal cannot tell whether this happened. */
  readonly isGuess?: boolean;
}

/** Something that happened to an address, with its causes. */
export interface Explanation {
  readonly run: RunRecord;
  readonly seq: number;
  readonly time: number;
  readonly reason: Reason;
}

export const leaf = (text: string, more: Partial<Reason> = {}): Reason => ({ text, because: [], ...more });

/** The certain reasons, or the guesses if there is no certain one. */
export function surest(reasons: readonly Reason[]): Reason[] {
  const certain = reasons.filter(({ isGuess }) => !isGuess);
  return certain.length > 0 ? certain : [...reasons];
}

export const utcTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;

/** Who did it, and with what command. */
export const originOf = ({ id, user, host, command, commit }: RunRecord, time: number): string[] => [
  `by ${user} on ${host}, ${utcTime(time)}${commit ? `, at commit ${commit.slice(0, 8)}` : ""}`,
  `in run ${id}: ${command}`,
];
