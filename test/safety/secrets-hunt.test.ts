import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { commandViews, debuggerView, editorView, leaksIn, pageViews, rowsOf, runsOf } from "./views.js";

const SEEDS = (process.env.SECRET_SEEDS ?? "1,2").split(",").map(Number);

function randomFrom(seed: number) {
  let state = seed * 2654435761;
  return <Item>(items: readonly Item[]): Item => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return items[(state >>> 16) % items.length];
  };
}

/** A value's way into the configuration, before and after it is declared sensitive. `use` is what refers to it. */
const SOURCES = {
  variable: (name, secret, isMarked) => ({
    text: `variable "${name}" {\n  default = "${secret}"\n  sensitive = ${isMarked}\n}`,
    use: `var.${name}`,
  }),
  given: (name, secret, isMarked) => ({
    text: `variable "${name}" {\n  sensitive = ${isMarked}\n}`,
    use: `var.${name}`,
    given: `${name} = "${secret}"`,
  }),
  local: (name, secret, isMarked) => ({
    text: `locals {\n  ${name} = ${isMarked ? `sensitive("${secret}")` : `"${secret}"`}\n}`,
    use: `local.${name}`,
  }),
  member: (name, secret, isMarked) => ({
    text: `variable "${name}" {\n  default = { password = "${secret}" }\n  sensitive = ${isMarked}\n}\nlocals {\n  ${name} = { inner = var.${name}.password }\n}`,
    use: `local.${name}.inner`,
  }),
  module: (name, secret) => ({
    text: `module "${name}" {\n  source = "./pass"\n  given = "${secret}"\n}`,
    use: `module.${name}.same`,
  }),
};

const SHAPES = [(use) => use, (use) => `"db://\${${use}}/x"`, (use) => `upper(${use})`, (use) => `strrev(${use})`];

const SINKS = [
  (name, value) => ["sim_thing", `name = "${name}"\n  value = ${value}`],
  (name, value) => ["sim_thing", `name = "${name}"\n  tags = { owner = "visible", key = ${value} }`],
  (name, value) => ["sim_thing", `name = "${name}"\n  disk {\n    label = ${value}\n  }`],
  (_, value) => ["terraform_data", `input = [${value}]`],
];

/** What becomes of its object in the run that declares the secret. */
const FATES = ["stays", "moves", "goes", "rotates"];

function plant(seed: number) {
  const pick = randomFrom(seed);
  const secrets = Object.values(SOURCES).map((source, index) => ({
    name: `s${index}`,
    source,
    shape: pick(SHAPES),
    sink: pick(SINKS),
    fate: FATES[(index + seed) % FATES.length],
  }));
  const files = (isMarked: boolean) => {
    const parts = secrets.map(({ name, source, shape, sink, fate }) => {
      const {
        text,
        use,
        given = "",
      } = source(name, `hush-${name}-${isMarked && fate === "rotates" ? "new" : "old"}`, isMarked) as Record<
        string,
        string
      >;
      const [type, body] = sink(name, shape(use));
      const label = isMarked && fate === "moves" ? `${name}_moved` : name;
      const moved = label === name ? "" : `moved {\n  from = ${type}.${name}\n  to = ${type}.${label}\n}`;
      const block = isMarked && fate === "goes" ? "" : `resource "${type}" "${label}" {\n  ${body}\n}\n${moved}`;
      const output = `output "${name}" {\n  value = ${shape(use)}\n  sensitive = ${isMarked}\n}`;
      return { text: [text, block, output].join("\n"), given, use, address: `${type}.${name}` };
    });
    const always = `resource "sim_thing" "always" {\n  name = "always"\n  value = "visible"\n  secret = "hush-literal"\n  password = "hush-write-only"\n}`;
    return {
      parts,
      "main.tf": [...parts.map(({ text }) => text), always].join("\n"),
      "terraform.tfvars": parts.map(({ given }) => given).join("\n"),
      "pass/main.tf": `variable "given" {\n  sensitive = ${isMarked}\n}\noutput "same" {\n  value = var.given\n}`,
    };
  };
  return { files };
}

test.each(SEEDS)("no view and no row has a secret, however late it was declared one: seed %i", async (seed) => {
  const { files } = plant(seed);
  const { parts, ...before } = files(false);
  const { parts: _, ...after } = files(true);
  const folder = await new Folder(before).initialise();
  await folder.succeed("apply -auto-approve");
  for (const [name, text] of Object.entries(after)) folder.write(name, text);
  await folder.succeed("apply -auto-approve");
  // With every object gone, the present state says nothing of what was secret.
  if (seed % 2 === 0) await folder.succeed("destroy -auto-approve");

  const runs = await runsOf(folder);
  const [first, second] = runs.map(({ id }) => id);
  const addresses = [...parts.map(({ address }) => address), "sim_thing.always"];
  const outputs = parts.map((_, index) => `output.s${index}`);
  const expressions = [...parts.map(({ use }) => use), ...addresses];
  const views = {
    ...(await commandViews(folder, [
      "log -json",
      `state pull -at=${first}`,
      `state diff 0 ${first}`,
      `state diff -json ${first} ${second}`,
      `state restore -at=${first}`,
      `why ${addresses[seed % parts.length]}`,
    ])),
    ...(await pageViews(folder, runs, [...addresses, ...outputs])),
    debugger: await debuggerView(folder, first, expressions, addresses.length + 1),
    "later debugger": await debuggerView(folder, second, expressions, addresses.length),
    editor: await editorView(folder, first, addresses.length),
    rows: rowsOf(folder),
  };
  expect(leaksIn(views, /hush|hsuh/i)).toEqual([]);
  for (const name of [`state pull -at=${first}`, `state diff 0 ${first}`, "debugger", "editor"])
    expect(views[name], name).toContain("visible");
  expect(await folder.succeed(`state pull -at=${first} -show-sensitive`)).toMatch(/hush-s\d-old|dlo-\ds-hsuh/i);
});
