// Usage: node bench/differential/yaml.mjs [SEED] [COUNT]
// Gives random YAML to `yamldecode` in Terraform and in cairn, and prints each text on which they differ.
import fc from "fast-check";
import { Workspace } from "../../test/kit/lib/workspace.mjs";

const [seed = 1, numRuns = 20_000] = process.argv.slice(2).map(Number);

const words = (text) => fc.constantFrom(...text.split(" "));
const joined = (part, maxLength, separator = "") =>
  fc.array(part, { maxLength, size: "max" }).map((parts) => parts.join(separator));
const row = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const rarely = (part) => fc.oneof({ weight: 4, arbitrary: fc.constant("") }, part);

const word = fc.oneof(
  words("a b c k a:b a#b a?b -a é 😀 << y no ~ null true .inf -.inf .nan Inf inf -Inf +inf = aGk="),
  words("1 -0 -0.0 010 1.50 1e3 1_0 0x1F -0x1f 0o7 0b1 0X1 .5 .5p1 1p2 1. +1 1:30 0xFFFFFFFFFFFFFFFF 0x1.8p1"),
  words("2001-1-2 2001-12-14t21:59:43.10-05:00 2001-02-30 2001-12-14T1:2:3Z"),
  joined(words("0 1 9 . _ e p x - +"), 5),
);
const tag = words(
  "!!str !!int !!float !!bool !!null !!binary !!timestamp !!map !!seq !!merge !!set ! !x !e!int !!%69nt !<tag:yaml.org,2002:int>",
);
const space = fc.constantFrom(
  " ",
  " ",
  "\n",
  "\n",
  "\n ",
  "\n  ",
  "\n\n",
  "\t",
  "\n\t",
  "\r\n",
  "\u2028",
  "\x85",
  " #c\n",
);
const sign = fc.oneof(
  words("[ ] { } , : ? - ' \" \\ # | > |- >+ |2 >1- &x *x &y *y --- ... % @ \\n \\' \\/ \\x41 \\ud800 '' \ufeff \x7f"),
  fc.constantFrom(": ", "- ", "? ", ", ", "\n- ", "\nk: ", "\n  j: "),
);
const soup = joined(fc.oneof(word, word, sign, sign, space, space, row(tag, " ")), 9);
const prose = joined(fc.oneof(word, space, words("\\ \\n \\' \\\" '' \\u00e9 # -")), 5);
const properties = row(rarely(row(tag, " ")), rarely(fc.constantFrom("&x ", "&y ")));

function flow(depth) {
  const scalar = fc.oneof(
    word,
    word,
    word,
    row('"', prose, '"'),
    row("'", prose, "'"),
    row('"', word, '"'),
    words("*x *y"),
  );
  if (!depth) return row(properties, scalar);
  const inner = flow(depth - 1);
  const members = joined(row(rarely(space), fc.oneof(inner, row(flow(0), ": ", inner))), 3, ",");
  return row(properties, fc.oneof(scalar, scalar, scalar, row("[", members, "]"), row("{", members, "}")));
}

function block(indent, depth) {
  const margin = `\n${" ".repeat(indent)}`;
  const lines = joined(row(margin, fc.constantFrom("", " ", " ", "  ", "\t"), fc.oneof(word, fc.constant(""))), 3);
  const text = row(properties, words("| > |- >- |+ >+ |1 >2 |2- >-1"), lines);
  if (!depth) return fc.oneof(flow(1), text);
  const inner = fc.oneof(block(indent + 2, depth - 1), block(indent, depth - 1));
  const entries = (start) => row(properties, joined(row(margin, start, inner), 3));
  return fc.oneof(flow(1), text, entries("- "), entries(row(fc.oneof(words("a b <<"), flow(0)), ": ")));
}

const start = fc.constantFrom(
  "--- ",
  "---\n",
  "%YAML 1.1\n--- ",
  "%YAML 1.2\n--- ",
  "%TAG !e! tag:yaml.org,2002:\n--- ",
);
const document = row(rarely(start), block(0, 2), rarely(fc.constantFrom("\n", "\n...\n", "\n---\n")));
const damaged = fc
  .tuple(document, fc.nat(), fc.oneof(sign, space))
  .map(([text, at, damage]) => [...text].toSpliced(at % (text.length + 1), at % 2, damage).join(""));
const texts = [...new Set(fc.sample(fc.oneof(soup, document, document, damaged), { seed, numRuns }))];

// JSON has no infinity, so a value that holds one is told by its YAML.
const MAIN = `output "answers" {
  value = [for text in jsondecode(file("texts.json")) :
    try(jsonencode([yamldecode(text)]), yamlencode(yamldecode(text)), "refused")]
}`;

async function answersOf(engine) {
  const workspace = new Workspace({ "main.tf": MAIN, "texts.json": JSON.stringify(texts) });
  try {
    const { code, stderr } = await workspace.exec(engine, ["apply", "-auto-approve"], { timeoutMs: 600_000 });
    if (code !== 0) throw new Error(stderr);
    return JSON.parse((await workspace.exec(engine, ["output", "-json", "answers"])).stdout);
  } finally {
    workspace.remove();
  }
}

const [expected, actual] = await Promise.all(["terraform", "cairn"].map(answersOf));
const differences = texts
  .map((text, index) => ({ text, terraform: expected[index], cairn: actual[index] }))
  .filter(({ terraform, cairn }) => terraform !== cairn)
  .sort((a, b) => a.text.length - b.text.length);
for (const difference of differences) console.log(JSON.stringify(difference));
const accepted = expected.filter((answer) => answer !== "refused").length;
console.log(`${differences.length} of ${texts.length} texts differ. Terraform accepts ${accepted}.`);
process.exitCode = differences.length ? 1 : 0;
