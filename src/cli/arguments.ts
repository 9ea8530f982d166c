import { parseArgs } from "node:util";
import { split } from "shlex";
import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Environment } from "../system/environment.js";
import { parseDuration, parseTime, TIME_FORMS } from "../system/time-text.js";

const SWITCH_ON = new Set(["1", "t", "T", "true", "True", "TRUE"]);
const SWITCH_OFF = new Set(["0", "f", "F", "false", "False", "FALSE"]);
/** What the command table calls an import id. It is never recorded, since a password's import id is the password. */
const IMPORT_ID = "ID";

export interface Flag {
  readonly help: string;
  /** What its value is called in the help. A flag without one is a switch. */
  readonly value?: string;
  /** A switch that is on unless given as `-name=false`. */
  readonly on?: boolean;
  readonly choices?: readonly string[];
  /** A word that it takes in place of a number. */
  readonly word?: string;
  /** Its value is kept out of the recorded command line. */
  readonly secret?: boolean;
}

export type Flags = Readonly<Record<string, Flag>>;

/** What a command accepts on its command line. */
export interface CommandSyntax {
  /** Such as `ADDRESS [ID]` or `ADDRESS...`. It is both shown and enforced. */
  readonly operands?: string;
  readonly flags?: Flags;
  /** Terraform's flags that cairn lacks, each with what to do instead. */
  readonly refused?: Readonly<Record<string, string>>;
}

/** Every command takes these. */
const COMMON_FLAGS: Flags = {
  "compact-warnings": { help: "Show only the summary of each warning." },
  "no-color": { help: "Print no colours." },
};

export interface GivenFlag {
  readonly name: string;
  /** Undefined for a bare switch. */
  readonly value?: string;
}

export class Arguments {
  constructor(
    private readonly flags: ReadonlyMap<string, Flag>,
    /** In the order of the command line. */
    readonly given: readonly GivenFlag[],
    readonly operands: readonly string[],
    /** The operands' names in the command table, such as ADDRESS. */
    private readonly operandNames: readonly string[],
  ) {}

  has(name: string): boolean {
    return this.given.some((flag) => flag.name === name);
  }

  enabled(name: string): boolean {
    if (!this.has(name)) return this.flags.get(name)?.on ?? false;
    return SWITCH_ON.has(this.text(name) ?? "true");
  }

  /** The last value given. */
  text(name: string): string | undefined {
    return this.given.findLast((flag) => flag.name === name)?.value;
  }

  texts(name: string): string[] {
    return this.given.flatMap((flag) => (flag.name === name && flag.value !== undefined ? [flag.value] : []));
  }

  wholeNumber(name: string, minimum = 0): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d{1,15}$/.test(text) && Number(text) >= minimum) return Number(text);
    const word = this.flags.get(name)?.word;
    const takes = `a whole number from ${minimum} up${word ? ` or "${word}"` : ""}`;
    return fail(`Invalid value for -${name}`, `It takes ${takes}, not "${text}".`);
  }

  milliseconds(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    return (
      parseDuration(text) ??
      fail(`Invalid value for -${name}`, `It takes a duration such as 30s, 5m or 1h30m, not "${text}".`)
    );
  }

  /** A flag that names a moment: a date or time, in UTC unless it says otherwise, or how long ago. */
  time(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    return parseTime(text, Date.now()) ?? fail(`Invalid value for -${name}`, `It takes ${TIME_FORMS}; not "${text}".`);
  }

  /** An operand that the command's table entry requires. */
  operand(index: number): string {
    const operand = this.operands[index];
    if (operand === undefined) throw new Error(`The command table does not require operand ${index}.`);
    return operand;
  }

  /** The flags and operands as the journal records them, with secret values left out. */
  withoutSecrets(): string[] {
    const flags = this.given.map(({ name, value }) => {
      if (value === undefined) return `-${name}`;
      const { secret, value: valueName } = this.flags.get(name) ?? {};
      if (valueName === IMPORT_ID) return `-${name}=...`;
      return secret ? `-${name}=${/^[\w-]+=/.exec(value)?.[0] ?? ""}...` : `-${name}=${value}`;
    });
    return [...flags, ...this.operands.map((word, index) => (this.operandNames[index] === IMPORT_ID ? "..." : word))];
  }
}

export function flagsOf(command: CommandSyntax): Map<string, Flag> {
  return new Map(Object.entries({ ...command.flags, ...COMMON_FLAGS }));
}

/** Reads Terraform's flag syntax: one dash or two, and the value after `=` or as the next word. */
export function parseArguments(name: string, command: CommandSyntax, words: readonly string[]): Arguments {
  const flags = flagsOf(command);
  const { tokens } = parseArgs({
    args: words.map((word) => (/^-[^-]/.test(word) ? `-${word}` : word)),
    options: Object.fromEntries([...flags].map(([key, flag]) => [key, { type: flag.value ? "string" : "boolean" }])),
    strict: false,
    tokens: true,
  });
  const given: GivenFlag[] = [];
  const operands: string[] = [];
  for (const token of tokens) {
    if (token.kind === "option-terminator") continue;
    // An operand after the first may start with a dash, as some ids do.
    const isOperand = token.kind === "positional" || (operands.length > 0 && !flags.has(token.name));
    if (isOperand) operands.push(words[token.index] ?? "");
    else given.push({ name: token.name, value: token.inlineValue === false ? words[token.index + 1] : token.value });
  }
  for (const flag of given) checkValue(flag, flags.get(flag.name) ?? refuseFlag(name, command, flag.name));
  checkOperands(name, command, operands);
  return new Arguments(flags, given, operands, command.operands?.split(" ") ?? []);
}

function refuseFlag(name: string, command: CommandSyntax, flag: string): never {
  const instead = new Map(Object.entries(command.refused ?? {})).get(flag);
  if (instead) fail(`cairn does not support -${flag}`, instead);
  if (flag === "keep") {
    fail(
      `"cairn ${name}" cannot choose a side`,
      'Give -keep to a command that changes the state, such as "cairn refresh".',
    );
  }
  if (flag === "chdir") fail("Misplaced -chdir", `It goes before the command: cairn -chdir=DIR ${name}`);
  const suggestion = didYouMean(
    `-${flag}`,
    [...flagsOf(command).keys()].map((known) => `-${known}`),
  );
  return fail(`Unknown option -${flag}`, `"cairn ${name} -help" lists the options.${suggestion}`);
}

function checkValue({ name, value }: GivenFlag, flag: Flag): void {
  if (value === undefined) {
    if (flag.value) fail(`Missing value for -${name}`, `Write it as -${name}=${flag.value}.`);
  } else if (!flag.value && !SWITCH_ON.has(value) && !SWITCH_OFF.has(value)) {
    fail(`Invalid value for -${name}`, `It takes true or false, not "${value}".`);
  } else if (flag.choices && !flag.choices.includes(value)) {
    fail(`Invalid value for -${name}`, `It takes ${flag.choices.join(" or ")}, not "${value}".`);
  }
}

function checkOperands(name: string, command: CommandSyntax, operands: readonly string[]): void {
  const expected = command.operands?.split(" ") ?? [];
  const usage = `Usage: ${["cairn", name, "[OPTIONS]", ...expected].join(" ")}`;
  if (operands.length < expected.filter((operand) => !operand.startsWith("[")).length) fail("Too few arguments", usage);
  if (operands.length > expected.length && !command.operands?.includes("...")) {
    fail("Too many arguments", `${usage}\nTo work in another folder, put -chdir=DIR before the command.`);
  }
}

/** The words that the environment adds to a command. They go before those typed, which therefore win. */
export function wordsFromEnvironment(environment: Environment, name: string): string[] {
  // "debug apply" is an apply too, and must not do anything else for lack of its arguments.
  const names = new Set([name.replace(/^debug /, ""), name]);
  const variables = [...[...names].map((each) => `TF_CLI_ARGS_${each.replace(/[ -]/g, "_")}`), "TF_CLI_ARGS"];
  return variables.flatMap((key) => {
    try {
      return split(environment[key] ?? "");
    } catch {
      return fail(`Cannot read ${key}`, "It holds an unfinished quote or escape.");
    }
  });
}
