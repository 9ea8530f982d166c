// Every limit that a user can meet. docs/limits.md lists them, and bench/limits.mjs tries each at it and past it.

/** A size is what `extentOf` in value.ts gives. */
export const LIMITS = {
  fileBytes: 128 * 2 ** 20,
  /** Node reads no more at once. Bytes that are only hashed take no room in the heap. */
  hashedBytes: 2 ** 31 - 1,
  /** V8 holds no longer string. */
  stateBytes: 500 * 2 ** 20,
  snippetBytes: 4 * 2 ** 20,
  /** Code that walks a syntax tree, a value or a type recurses, so the depths keep it from overflowing the stack. */
  syntaxDepth: 256,
  expressionDepth: 700,
  valueDepth: 512,
  /** Room for the deepest value, whose type takes two levels for each of its own, inside a document. */
  jsonDepth: 1200,
  moduleDepth: 64,
  /** Depth alone is no limit: modules that each call the next one twice double the calls at every level. */
  moduleCalls: 50_000,
  sourceLocals: 100,
  instances: 200_000,
  count: 1_000_000,
  /** Nothing can interrupt an evaluation, so one that would take minutes is not carried on. */
  repetitions: 100_000_000,
  fileSize: 5_000_000,
  yamlSize: 2_000_000,
  builtSize: 5_000_000,
  encodedSize: 5_000_000,
  storedSize: 1_000_000,
  /** Shared parts take no room, but comparing or converting a value walks each of them every time. */
  sharedSize: 100_000_000,
  stringLength: 128 * 2 ** 20,
  width: 1_000_000,
  /** More than the largest number has in binary. */
  digits: 40_000,
  /** Numbers are written out in full. */
  exponent: 10_000,
} as const;

export type LimitName = Exclude<keyof typeof LIMITS, "exponent" | "snippetBytes">;

/** What a refusal says. The rule is a clause, as the message of a ValueError is. */
export type Wording = readonly [summary: string, rule: string, wayOut: string];

const MOVE_OUT = "Move the inner part to a local value.";

const WORDINGS: Readonly<Record<LimitName, (limit: number) => Wording>> = {
  fileBytes: (n) => ["File too large", `a file may hold at most ${n / 2 ** 20} MiB`, "Split it."],
  hashedBytes: () => ["File too large", "a file to hash must hold less than 2 GiB", "Hash it beforehand."],
  stateBytes: (n) => [
    "File too large",
    `a state or a plan may hold at most ${n / 2 ** 20} MiB`,
    "Split the configuration.",
  ],
  syntaxDepth: (n) => ["Nested too deeply", `blocks and expressions may nest at most ${n} levels deep`, MOVE_OUT],
  expressionDepth: (n) => [
    "Expression nested too deeply",
    `an expression and the templates that it renders may nest at most ${n} levels deep`,
    MOVE_OUT,
  ],
  valueDepth: (n) => [
    "Value nested too deeply",
    `values may nest at most ${n} levels deep`,
    "Keep the inner part as a string.",
  ],
  jsonDepth: (n) => ["JSON nested too deeply", `JSON may nest at most ${n} levels deep`, "Keep it as a string."],
  moduleDepth: (n) => [
    "Modules nested too deeply",
    `modules may nest at most ${n} levels deep`,
    "Call this one from further up.",
  ],
  moduleCalls: (n) => [
    "Too many module calls",
    `a configuration may make at most ${n} calls, counting a module's own each time it is called`,
    "Use for_each in place of repeated blocks, or split the configuration.",
  ],
  sourceLocals: (n) => [
    "Invalid module source",
    `a module's source may rest on a chain of at most ${n} local values`,
    "Shorten the chain.",
  ],
  instances: (n) => [
    "Too many instances",
    `a plan may have at most ${n} instances of resources, data sources and modules beyond those in the state`,
    "Check this count or for_each and those of the modules around it, or split the configuration.",
  ],
  count: (n) => [
    "Too many instances",
    `a block may have at most ${n} instances, and a plan ${LIMITS.instances} beyond those in the state`,
    "Lower the count, or split the configuration.",
  ],
  repetitions: (n) => [
    "Too many repetitions",
    `the lengths of loops within one another must multiply to less than ${n}`,
    "Group the inner collection into a map first, and index that.",
  ],
  fileSize: (n) => [
    "Too many values",
    `a file or a text to decode may hold at most ${n} values, where a collection counts as three`,
    "Split it, or leave out what the configuration does not use.",
  ],
  yamlSize: (n) => [
    "Too many values",
    `YAML may hold at most ${n} values, where a collection counts as three`,
    "Split it, or write it as JSON.",
  ],
  builtSize: (n) => [
    "Value too large",
    `one loop or function may build at most ${n} values, where a collection counts as three`,
    "Filter or split the collections that it is built from.",
  ],
  encodedSize: (n) => [
    "Value too large to encode",
    `what is turned into text may hold at most ${n} values, where a shared part counts each time`,
    "Encode only the part that is needed.",
  ],
  storedSize: (n) => [
    "Value too large to store",
    `a block or an output of the root module may hold at most ${n} values, where a shared part counts each time, and so do each 64 characters and each line of a string`,
    "Split it, or pass the data as a file's path.",
  ],
  sharedSize: (n) => [
    "Value too large",
    `a value may hold at most ${n} others in all, where a shared part counts each time`,
    "Refer to the large part by a key instead of repeating it.",
  ],
  stringLength: (n) => [
    "String too long",
    `a string may have at most ${n} characters`,
    "Split it, or pass the data as a file's path.",
  ],
  width: (n) => ["Text too wide", `a width, a precision or an indent may be at most ${n}`, "Use a smaller one."],
  digits: (n) => ["Number too long", `a number to parse may have at most ${n} digits`, "Keep it as a string."],
};

export const wordingOf = (name: LimitName): Wording => WORDINGS[name](LIMITS[name]);
