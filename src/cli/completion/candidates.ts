import { type Flag, flagsOf } from "../arguments.js";
import { COMPLETION_SCRIPTS } from "../commands/completion.js";
import { COMMANDS, subcommandsOf } from "../table/commands.js";

export interface Completion {
  /** Whole words. With none, the shell offers file names. */
  readonly words: readonly string[];
  /** Set where the word is the name of a workspace, which only the backend knows. */
  readonly wantsWorkspace?: boolean;
}

const GLOBAL_OPTIONS = ["-chdir=", "-help", "-version"];
const NAME_A_WORKSPACE = ["workspace select", "workspace delete"];
const WORD = /(?:"[^"]*"?|'[^']*'?|\\.?|[^\s"'\\])+/g;

const isOption = (word: string): boolean => word.startsWith("-");

/** The words after the program's name, and the one under the cursor, which may be empty. */
export function splitAtCursor(line: string): { before: string[]; typed: string } {
  // The added letter makes the word under the cursor a word even where nothing is typed yet.
  const [, ...words] = `${line}x`.match(WORD) ?? [];
  return { before: words.slice(0, -1), typed: words.at(-1)?.slice(0, -1) ?? "" };
}

function options(flags: ReadonlyMap<string, Flag>, typed: string): string[] {
  const [, dashes = "-", name = "", equals] = /^(--?)([^=]*)(=)?/.exec(typed) ?? [];
  if (equals) {
    const flag = flags.get(name);
    const values = flag?.word ? [flag.word] : (flag?.choices ?? (flag && !flag.value ? ["true", "false"] : []));
    return values.map((value) => `${dashes}${name}=${value}`);
  }
  const ending = ({ value, on }: Flag): string => (value ? "=" : on ? "=false" : "");
  return [...[...flags].map(([key, flag]) => `${dashes}${key}${ending(flag)}`), `${dashes}help`];
}

/** What may stand at the cursor, from the command table. The caller keeps those that begin as typed. */
export function completionAfter(before: readonly string[], typed: string): Completion {
  const [first, second] = before.slice(/^--?chdir=/.test(before[0] ?? "") ? 1 : 0);
  if (first === undefined) {
    if (isOption(typed)) return { words: typed.includes("=") ? [] : GLOBAL_OPTIONS };
    return { words: [...new Set([...COMMANDS.keys()].map((name) => name.replace(/ .*/, "")))] };
  }
  const name = COMMANDS.has(`${first} ${second}`) ? `${first} ${second}` : first;
  const command = COMMANDS.get(name);
  if (isOption(typed)) return { words: command ? options(flagsOf(command), typed) : ["-help"] };
  if (second === undefined && subcommandsOf(first).length > 0)
    return { words: subcommandsOf(first).map((each) => each.slice(first.length + 1)) };
  if (name === "completion") return { words: [...COMPLETION_SCRIPTS.keys()] };
  return { words: [], wantsWorkspace: NAME_A_WORKSPACE.includes(name) };
}
