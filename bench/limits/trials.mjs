// The numbers here are those of docs/limits.md. They are not imported, so that the bench also holds the manual to the code.
import { truncateSync } from "node:fs";
import { join } from "node:path";

const MIB = 2 ** 20;
const PLAN_AND_APPLY = ["plan -out=saved", "apply saved", "plan"];

const list = (length, item, separator = ",") => Array.from({ length }, (_, index) => item(index)).join(separator);
const lines = (length, line) => `${list(length, line, "\n")}\n`;
const nested = (depth, inner = "") => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;
const output = (value) => `output "o" {\nvalue = ${value}\n}\n`;
const resource = (body) => `resource "terraform_data" "a" {\n${body}\n}\n`;
const lengthOf = (value) => ({ "main.tf": output(`length(${value})`) });
const upTo = (thousands) => `flatten([for i in range(${thousands}) : [for j in range(1000) : i * 1000 + j]])`;
const spaces = (millions) => `join("", [for i in range(${millions}) : format("%1000000s", "")])`;

/** Locals of which each is made of the one before, and an output of the last. */
const chain = (length, first, next, last = (it) => `length(${it})`) => ({
  "main.tf": `locals {\na0 = ${first}\n${lines(length, (i) => `a${i + 1} = ${next(`local.a${i}`)}`)}}\n${output(last(`local.a${length}`))}`,
});

/** `files` is made from one size at the limit, and from another past it. */
const limit = (at, past, refusal, files, commands) => ({
  at: { files: () => files(at), commands },
  past: { files: () => files(past), refusal, commands: commands?.slice(0, 1) },
});
const refused = (refusal, files, more) => ({ past: { files, refusal, ...more } });

const variable = (name, text, type = "any") => ({
  "main.tf": `variable "v" { type = ${type} }\n${output("length(var.v)")}`,
  [name]: text,
});
const jsonVariable = (json, type) => variable("terraform.tfvars.json", `{"v":${json}}`, type);
const decoded = (decoder, text) => ({ ...lengthOf(`${decoder}(file("data"))`), data: text });

/** Objects that share neither a key nor a type take the most room. Each counts as four. */
const unlike = (length) => `[${list(length, (i) => `{"k${i}":"v${i}"}`)}]`;
const row = (i) =>
  `"item${i}":{"name":"name-${i}","size":${i},"zone":"eu-west-1a","enabled":true,"owner":"team-${i % 97}"}`;
const ROW_TYPE =
  "map(object({ name = string, size = number, zone = string, enabled = bool, owner = optional(string) }))";

const modules = (count, calls) =>
  Object.fromEntries(
    Array.from({ length: count + 1 }, (_, level) => [
      level === 0 ? "main.tf" : `m${level}/main.tf`,
      level === count
        ? ""
        : lines(calls(level), (i) => `module "m${i}" { source = "${level ? ".." : "."}/m${level + 1}" }`),
    ]),
  );

const stateOf = (length) =>
  `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":"l","outputs":{"o":{"type":["list",["map","number"]],"value":[${'{"a":1},'.repeat(length)}{}]}},"resources":[]}`;

const sparse = (name, bytes) => (folder) => truncateSync(join(folder, name), bytes);

export const TRIALS = {
  "file-bytes": limit(128 * MIB, 128 * MIB + 1, /128 MiB/, (n) => ({
    "main.tf": output("1").padEnd(n, `#${"x".repeat(62)}\n`),
  })),
  "file-function": limit(128 * MIB, 128 * MIB + 1, /128 MiB/, (n) => ({
    ...lengthOf('file("data")'),
    data: "x".repeat(n),
  })),
  "endless-file": refused(/128 MiB/, () => lengthOf('file("/dev/zero")')),
  "hashed-file": {
    at: { files: () => ({ ...lengthOf('filemd5("data")'), data: "" }), prepare: sparse("data", 2 ** 31 - 1) },
    ...refused(/2 GiB/, () => ({ ...lengthOf('filemd5("data")'), data: "" }), { prepare: sparse("data", 2 ** 31) }),
  },
  "state-bytes": refused(/500 MiB/, () => ({ "main.tf": "", "terraform.tfstate": "{" }), {
    prepare: sparse("terraform.tfstate", 500 * MIB + 1),
  }),
  "state-values": refused(/max-old-space-size/, () => ({ "main.tf": "", "terraform.tfstate": stateOf(30_000_000) })),
  "tfvars-json-rows": limit(620_000, 630_000, /5000000/, (n) => jsonVariable(`{${list(n, row)}}`, ROW_TYPE)),
  "tfvars-json-worst": limit(1_249_000, 1_251_000, /5000000/, (n) => jsonVariable(unlike(n))),
  "tfvars-mistake": {
    at: {
      files: () => jsonVariable(`{${list(400_000, row)}}`, "list(string)"),
      refusal: /does not fit/,
      isMistake: true,
      seconds: 30,
    },
  },
  tfvars: limit(999_000, 1_001_000, /5000000/, (n) => variable("terraform.tfvars", `v = ${unlike(n)}\n`)),
  tf: limit(999_000, 1_001_000, /5000000/, (n) => lengthOf(unlike(n))),
  "tf-json": limit(999_000, 1_001_000, /5000000/, (n) => ({
    ...lengthOf("local.v"),
    "v.tf.json": `{"locals":{"v":${unlike(n)}}}`,
  })),
  jsondecode: limit(1_249_000, 1_251_000, /5000000/, (n) => decoded("jsondecode", unlike(n))),
  yamldecode: limit(499_000, 501_000, /2000000/, (n) =>
    decoded(
      "yamldecode",
      lines(n, (i) => `- k${i}: v${i}`),
    ),
  ),
  csvdecode: limit(1_249_000, 1_251_000, /5000000/, (n) =>
    decoded(
      "csvdecode",
      lines(n, (i) => `v${i}`),
    ),
  ),
  templatefile: limit(2_000_000, 5_001_000, /5000000/, (n) => ({
    ...lengthOf('templatefile("data", { a = 1 })'),
    data: "${a}".repeat(n),
  })),

  instances: limit(
    200_000,
    200_001,
    /200000 instances/,
    (n) => ({ "main.tf": resource(`count = ${n}\ninput = count.index`) }),
    PLAN_AND_APPLY,
  ),
  "module-instances": limit(19, 10_000, /200000 instances/, (n) => ({
    "main.tf": 'module "m" {\nsource = "./m"\ncount = 10000\n}\n',
    "m/main.tf": resource(`count = ${n}`),
  })),
  count: limit(1_000_000, 1_000_001, /1000000 instances/, (n) => ({ "main.tf": resource(`count = ${n}`) }), [
    "validate",
  ]),
  "module-depth": limit(64, 65, /64 levels/, (n) => modules(n, () => 1)),
  "module-calls": limit(249, 250, /50000 calls/, (n) => modules(2, (level) => (level === 0 ? 200 : n))),
  "source-locals": limit(99, 100, /100 local/, (n) => ({
    ...chain(n, '"./m"', (it) => it),
    "call.tf": `module "m" { source = local.a${n} }\n`,
    "m/main.tf": "",
  })),

  repetitions: limit(99, 100, /100000000/, (n) =>
    lengthOf(`[for a in range(1000) : [for b in range(${n}) : [for c in range(1000) : a + b if false]]]`),
  ),
  "nested-for": limit(1000, 100_000, /5000000|100000000/, (n) =>
    lengthOf(
      `[for a in range(1000) : [for b in range(${Math.min(n, 999)}) : ${n > 1000 ? "[for c in range(100) : [a, b, c]]" : '{ "k${a}-${b}" = a }'}]]`,
    ),
  ),
  "template-loops": refused(/5000000|100000000/, () =>
    lengthOf(
      '"%{for a in range(1000)}%{for b in range(1000)}%{for c in range(100)}${a}${b}${c}%{endfor}%{endfor}%{endfor}"',
    ),
  ),
  setproduct: limit(1000, 1001, /5000000/, (n) => lengthOf(`setproduct(toset(range(1000)), range(${n}))`)),
  concat: limit(22, 60, /5000000/, (n) => chain(n, "[1]", (it) => `concat(${it}, ${it})`)),
  flatten: limit(22, 60, /5000000/, (n) => chain(n, "[1]", (it) => `flatten([${it}, ${it}])`)),
  split: limit(4, 100, /5000000/, (n) => lengthOf(`split("", ${spaces(n)})`)),
  "string-doubling": limit(27, 60, /134217728/, (n) => chain(n, '"x"', (it) => `"\${${it}}\${${it}}"`)),
  replace: limit(134, 135, /134217728/, (n) => lengthOf(`replace(${spaces(1)}, " ", format("%${n}s", ""))`)),
  width: limit(1_000_000, 1_000_001, /1000000/, (n) => lengthOf(`format("%${n}s", indent(${n}, "\\n"))`)),
  shared: limit(24, 25, /100000000/, (n) =>
    chain(
      n,
      "1",
      (it) => `[${it}, ${it}]`,
      (it) => `length(tolist(${it}))`,
    ),
  ),
  "yaml-aliases": limit(23, 60, /100000000/, (n) =>
    decoded("yamldecode", `a0: &a0 x\n${lines(n, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`)}`),
  ),
  encoded: limit(999, 1000, /5000000/, (n) => ({
    "main.tf": `locals { rows = [for i in range(${n}) : [for j in range(1000) : { a = j, b = "x" }]] }\n${output("length(jsonencode(local.rows)) + length(yamlencode(local.rows))")}`,
  })),
  "stored-argument": limit(
    249,
    251,
    /1000000 values/,
    (n) => ({ "main.tf": resource(`input = [for i in ${upTo(n)} : { "k\${i}" = i }]`) }),
    PLAN_AND_APPLY,
  ),
  "stored-string": limit(
    63,
    65,
    /1000000 values/,
    (n) => ({ "main.tf": resource(`input = ${spaces(n)}`) }),
    PLAN_AND_APPLY,
  ),
  "stored-lines": limit(960_000, 1_000_000, /1000000 values/, (n) => ({
    "main.tf": resource('input = file("data")'),
    data: "\n".repeat(n),
  })),
  "stored-json": {
    at: { files: () => ({ "main.tf": resource('input = file("data")'), data: `[${"[],".repeat(10_000_000)}1]` }) },
  },
  unification: {
    at: {
      files: () => ({
        "main.tf": `locals {\na0 = 1\nb0 = "x"\n${lines(23, (i) => list(2, (k) => `${"ab"[k]}${i + 1} = { l = local.${"ab"[k]}${i}, r = local.${"ab"[k]}${i} }`, "\n"))}}\n${output("length(true ? local.a23 : local.b23) + length(tolist([local.a23, local.b23]))")}`,
      }),
    },
  },
  "stored-output": limit(999, 1001, /1000000 values/, (n) => ({ "main.tf": output(upTo(n)) }), PLAN_AND_APPLY),

  "syntax-depth": limit(254, 256, /256 levels/, (n) => lengthOf(nested(n))),
  conditionals: limit(254, 100_000, /256 levels/, (n) => ({ "main.tf": output(`${"false ? 0 : ".repeat(n)}1`) })),
  "expression-depth": limit(173, 176, /700 levels/, (n) => {
    const wrapped = (inner) => `${"(".repeat(n)}${inner}${" + 1)".repeat(n)}`;
    return { "main.tf": output(wrapped('templatefile("data", {})')), data: `\${${wrapped("1")}}` };
  }),
  "value-depth": limit(
    512,
    513,
    /512 levels/,
    (n) =>
      chain(
        n,
        "1",
        (it) => `[${it}]`,
        (it) => it,
      ),
    PLAN_AND_APPLY,
  ),
  "yaml-depth": limit(512, 513, /512 levels/, (n) => decoded("yamldecode", nested(n))),
  "json-depth": limit(512, 100_000, /1200 levels/, (n) => decoded("jsondecode", nested(n))),
  digits: limit(33_000, 40_001, /40000 digits/, (n) => ({ "main.tf": output(`parseint("${"1".repeat(n)}", 2) > 0`) })),
  exponent: limit(9999, 10_001, /10000/, (n) => ({ "main.tf": output(`1e${n}`) })),
  "long-chains": {
    at: {
      files: () => ({
        ...chain(20_000, "[1]", (it) => it),
        "more.tf": `locals {\nsum = ${list(200_000, () => "1", " + ")}\nsteps = try(local.a0${".a".repeat(200_000)}, 1)\n}\n`,
      }),
    },
  },

  // These fill the heap, which takes longer than passing a limit.
  "many-locals": refused(
    /max-old-space-size/,
    () => ({
      "main.tf": `locals {\n${lines(100, (n) => `a${n} = [for i in range(500) : [for j in range(1000) : { a = i + j }]]`)}}\n`,
    }),
    { seconds: 60 },
  ),
  "many-blocks": refused(
    /max-old-space-size|200000 instances/,
    () => ({ "main.tf": lines(400_000, (n) => `resource "terraform_data" "a${n}" {}`) }),
    { seconds: 60 },
  ),
  "many-declarations": refused(/max-old-space-size/, () => ({
    "main.tf": 'module "m" {\nsource = "./m"\ncount = 20000\n}\n',
    "m/main.tf": `locals {\n${lines(1000, (n) => `a${n} = ${n}`)}}\n`,
  })),
  "many-strings": refused(
    /max-old-space-size/,
    () => ({ "main.tf": `locals {\n${lines(100, (n) => `a${n} = ${spaces(100)}`)}}\n` }),
    { seconds: 60 },
  ),
  "many-arguments": refused(
    /max-old-space-size/,
    () => ({
      "main.tf": `locals { large = ${spaces(30)} }\n${resource('count = 1000\ninput = "${local.large}${count.index}"')}`,
    }),
    { seconds: 60 },
  ),
};
