// Times the commands that read a journal of 1,000,000 events. Usage, after a build: node bench/journal.mjs [EVENTS]
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import Database from "better-sqlite3";
import { ulid } from "ulid";
import { Workspace } from "../test/kit/lib/workspace.mjs";

const EVENTS = Number(process.argv[2] ?? 1_000_000);
const TRIALS = 5;
const LIMIT_MILLISECONDS = 1000;
const JOURNAL = "terraform.tfstate.cairn/terraform.tfstate.journal";

/** Each round of history is enough changes for the engine to write a snapshot, as it would by itself. */
const SHAPES = [
  { name: "2,000 objects", still: 1600, busy: 400, applies: 4 },
  { name: "25 objects", still: 5, busy: 20, applies: 12 },
];

/** Objects of about 3 KB, as those of a real provider are. `app` ends a chain that begins at var.zone. */
const configuration = ({ still, busy }) => `
variable "zone" { default = "a" }
variable "release" { default = "0" }
locals {
  settings  = { for index in range(40) : "setting_\${index}" => "value number \${index}" }
  placement = { zone = "north-\${var.zone}" }
}
resource "terraform_data" "still" {
  count = ${still}
  input = merge(local.settings, { name = "still-\${count.index}" })
}
resource "terraform_data" "busy" {
  count = ${busy}
  input = merge(local.settings, { name = "busy-\${count.index}", release = var.release })
}
resource "terraform_data" "network" { triggers_replace = local.placement.zone }
resource "terraform_data" "database" { triggers_replace = terraform_data.network.id }
resource "terraform_data" "app" { input = [terraform_data.database.id, terraform_data.still[0].id] }
`;

async function cairn(workspace, ...words) {
  const result = await workspace.exec("cairn", words, { timeoutMs: 600_000 });
  if (result.code !== 0) throw new Error(`cairn ${words.join(" ")}: ${result.stderr}`);
  return result;
}

/** Appends the runs after a `seq` again and again, under new ids and with the chain of docs/journal.md. */
function repeatHistory(path, after) {
  const database = new Database(path);
  const rows = database
    .prepare(`SELECT events.*, runs.main_line, log.node AS nodeText, log.address AS addressText
      FROM events JOIN log USING (seq) JOIN runs ON runs.key = events.run WHERE seq > ? ORDER BY seq`)
    .all(after);
  const addRun = database.prepare("INSERT INTO runs (id, main_line, parent) VALUES (?, ?, ?)");
  const addEvent = database.prepare(`INSERT INTO events VALUES
    (@seq, @run, @time, @name, @node, @address, @from_state, @to_state, @data, @texts, @effects, @hash)`);
  let { seq } = rows.at(-1);
  let mainHead = rows.findLast((row) => row.main_line).hash.toString("hex");
  let id, run, head;
  database.transaction(() => {
    while (seq < EVENTS) {
      for (const row of rows) {
        const { time, name, nodeText, addressText, from_state, to_state, data, texts, effects } = row;
        if (name === "run.started") {
          id = ulid();
          run = addRun.run(id, row.main_line, mainHead).lastInsertRowid;
          head = `${row.main_line ? "main" : "side"}:${mainHead}`;
        }
        const link = [head, id, time, name, nodeText, addressText, from_state, to_state, data, texts, effects];
        const hash = createHash("sha256").update(JSON.stringify(link)).digest();
        head = hash.toString("hex");
        if (row.main_line) mainHead = head;
        addEvent.run({ ...row, seq: ++seq, run, hash });
      }
    }
  })();
  database.close();
}

async function makeJournal(workspace, { applies }) {
  await cairn(workspace, "apply", "-auto-approve");
  const { last_seq: start } = JSON.parse((await cairn(workspace, "runs", "-json")).stdout);
  // It ends with the release that it began with, so it can be repeated.
  for (let release = applies - 1; release >= 0; release--) {
    await cairn(workspace, "apply", "-auto-approve", `-var=release=${release}`);
    await cairn(workspace, "plan", `-var=release=${release}`);
  }
  repeatHistory(workspace.path(JOURNAL), start);
  await cairn(workspace, "apply", "-auto-approve", "-var=zone=b");
}

async function medianMilliseconds(workspace, words, expected, trials) {
  const seconds = [];
  while (seconds.length < trials) {
    const result = await cairn(workspace, ...words.split(" "));
    if (!expected.test(result.stdout)) throw new Error(`cairn ${words} did not print ${expected}:\n${result.stdout}`);
    seconds.push(result.seconds);
  }
  return Math.round(seconds.sort((a, b) => a - b)[trials >> 1] * 1000);
}

/** The words, what they must print, and whether the limit holds for them. */
const COMMANDS = [
  ["version", /cairn/i, false],
  ["status", /succeeded/, true],
  ["plan -var=zone=b -target=terraform_data.network", /No changes/, true],
  ["log -address=terraform_data.busy[3]", /applied/, true],
  ["why terraform_data.app", /var\.zone changed/, true],
  ["why terraform_data.still[3]", /was created/, true],
  ["runs", /succeeded/, false],
];

const table = {};
const note = (row, column, figure) => {
  table[row] = { ...table[row], [column]: figure };
};
for (const shape of SHAPES) {
  const workspace = new Workspace({ "main.tf": configuration(shape) });
  try {
    await makeJournal(workspace, shape);
    const verification = await cairn(workspace, "journal", "verify", "-json");
    const { events, runs } = JSON.parse(verification.stdout);
    note("events", shape.name, events);
    note("runs in the journal", shape.name, runs);
    note("size, MB", shape.name, Math.round(statSync(workspace.path(JOURNAL)).size / 1e6));
    for (const [words, expected, isLimited] of COMMANDS) {
      const milliseconds = await medianMilliseconds(workspace, words, expected, TRIALS);
      note(`${words}, ms`, shape.name, milliseconds);
      if (isLimited && milliseconds > LIMIT_MILLISECONDS) process.exitCode = 1;
    }
    note("journal verify, ms", shape.name, Math.round(verification.seconds * 1000));
  } finally {
    workspace.remove();
  }
}
console.table(table);
if (process.exitCode) console.error(`A command that should answer within ${LIMIT_MILLISECONDS} ms did not.`);
