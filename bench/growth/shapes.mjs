// The shapes whose growth is measured. `size` is the larger of the two sizes, and `steps` are the commands, in order.
// A step with a `name` is measured. One with `files` first replaces the configuration.
const APPLY = ["apply", "-auto-approve"];
const DESTROY = ["destroy", "-auto-approve"];

const apply = { name: "apply", words: APPLY };
const plan = { name: "plan", words: ["plan"] };
const destroy = { name: "destroy", words: DESTROY };
const savedPlan = [
  { name: "plan -out", words: ["plan", "-out=saved"] },
  { name: "show", words: ["show", "saved"] },
  { name: "show -json", words: ["show", "-json", "saved"] },
  { name: "apply saved", words: ["apply", "saved"] },
];

const times = (n, text) => Array.from({ length: n }, (_, i) => text(i)).join("");
const block = (name, ...lines) => `resource "terraform_data" "${name}" {\n${lines.join("\n")}\n}\n`;
const call = (name, source, ...lines) => `module "${name}" {\nsource = "./${source}"\n${lines.join("\n")}\n}\n`;
const moved = (from, to) => `moved {\nfrom = ${from}\nto = ${to}\n}\n`;
const blocks = (n, prefix) => times(n, (i) => block(`${prefix}${i}`, `input = ${i}`));
/** `range` stops at 1,024. */
const keys = (n) => `toset(${JSON.stringify(Array.from({ length: n }, (_, i) => `k${i}`))})`;
const main = (text) => ({ "main.tf": text });

const PART = `variable "given" { default = "" }
${block("first", "input = var.given")}${block("second", "input = terraform_data.first.id")}
output "id" { value = terraform_data.second.id }\n`;

/** A first configuration is applied. The second is planned while its work is pending, applied, and planned again. */
const refactoring = (size, before, after) => ({
  size,
  steps: [
    { files: before, words: APPLY },
    { files: after, name: "plan", words: ["plan"] },
    apply,
    { name: "plan again", words: ["plan"] },
  ],
});

const lifetime = (size, files) => ({ size, steps: [{ files, ...apply }, plan, destroy] });

export const SHAPES = {
  chain: lifetime(2000, (n) =>
    main(times(n, (i) => block(`link${i}`, `input = ${i ? `terraform_data.link${i - 1}.id` : 0}`))),
  ),
  blocks: lifetime(30_000, (n) => main(blocks(n, "b"))),
  "saved-plan": {
    size: 10_000,
    steps: [{ files: (n) => main(blocks(n, "b")), ...savedPlan[0] }, ...savedPlan.slice(1)],
  },
  "large-destroy": lifetime(30_000, (n) =>
    main(block("a", `count = ${n / 2}`) + block("b", `count = ${n / 2}`, "input = terraform_data.a[count.index].id")),
  ),
  "module-instances": lifetime(30_000, (n) => ({
    ...main(call("part", "part", `count = ${n / 2}`, "given = count.index")),
    "part/main.tf": PART,
  })),
  "module-calls": lifetime(6000, (n) => ({
    ...main(times(n / 2, (i) => call(`part${i}`, "part", `given = ${i}`))),
    "part/main.tf": PART,
  })),
  "module-feeds-module": lifetime(10_000, (n) => ({
    ...main(call("a", "many") + call("b", "many", "given = module.a.ids")),
    "many/main.tf": `variable "given" { default = [] }
${block("each", `count = ${n / 2}`, "input = try(var.given[count.index], 0)")}
output "ids" { value = terraform_data.each[*].id }\n`,
  })),
  "instance-feeds-instance": lifetime(10_000, (n) => ({
    ...main(
      `locals { keys = ${keys(n / 4)} }\n` +
        call("a", "part", "for_each = local.keys") +
        call("b", "part", "for_each = local.keys", "given = module.a[each.key].id"),
    ),
    "part/main.tf": PART,
  })),
  "output-feeds-for-each": lifetime(10_000, (n) => ({
    ...main(call("a", "source") + call("b", "part", "for_each = module.a.objects", "given = each.value.id")),
    "source/main.tf": `${block("each", `for_each = ${keys(Math.round(n / 3))}`)}output "objects" { value = terraform_data.each }\n`,
    "part/main.tf": PART,
  })),
  "depends-on-module": lifetime(3000, (n) => ({
    ...main(call("a", "large") + call("b", "large", "depends_on = [module.a]")),
    "large/main.tf": blocks(n / 2, "b"),
  })),
  "moved-blocks": refactoring(
    5000,
    (n) => main(blocks(n, "old")),
    (n) => main(blocks(n, "new") + times(n, (i) => moved(`terraform_data.old${i}`, `terraform_data.new${i}`))),
  ),
  "moved-keys": refactoring(
    5000,
    (n) => main(block("a", `count = ${n}`)),
    (n) =>
      main(
        block("a", `for_each = ${keys(n)}`) +
          times(n, (i) => moved(`terraform_data.a[${i}]`, `terraform_data.a["k${i}"]`)),
      ),
  ),
  "moved-modules": refactoring(
    5000,
    (n) => ({ ...main(times(n / 2, (i) => call(`part${i}`, "part"))), "part/main.tf": PART }),
    (n) =>
      main(
        call("part", "part", `for_each = ${keys(n / 2)}`) +
          times(n / 2, (i) => moved(`module.part${i}`, `module.part["k${i}"]`)),
      ),
  ),
  // Each object takes each move of a chain, so only the chain grows.
  "moved-chain": refactoring(
    5000,
    () => main(block("name0", "count = 10")),
    (n) =>
      main(
        block(`name${n}`, "count = 10") +
          times(n, (i) => moved(`terraform_data.name${i}`, `terraform_data.name${i + 1}`)),
      ),
  ),
  "import-blocks": refactoring(
    5000,
    () => main(block("other")),
    (n) => main(times(n, (i) => `${block(`b${i}`)}import {\nto = terraform_data.b${i}\nid = "id${i}"\n}\n`)),
  ),
  "import-keys": refactoring(
    5000,
    () => main(block("other")),
    (n) =>
      main(block("a", `count = ${n}`) + times(n, (i) => `import {\nto = terraform_data.a[${i}]\nid = "id${i}"\n}\n`)),
  ),
  "import-for-each": refactoring(
    10_000,
    () => main(block("other")),
    (n) =>
      main(`locals { keys = ${keys(n)} }
${block("a", "for_each = local.keys")}import {\nfor_each = local.keys\nto = terraform_data.a[each.key]\nid = each.key\n}\n`),
  ),
  "removed-blocks": refactoring(
    5000,
    (n) => main(blocks(n, "b")),
    (n) => main(times(n, (i) => `removed {\nfrom = terraform_data.b${i}\nlifecycle { destroy = ${i % 2 === 0} }\n}\n`)),
  ),
  "earlier-runs": {
    size: 1000,
    steps: [
      {
        files: () => main(`variable "turn" { default = 0 }\n${blocks(20, "b")}${block("turn", "input = var.turn")}`),
        earlierRuns: true,
      },
      plan,
      apply,
    ],
  },
};
