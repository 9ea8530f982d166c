// Makes a release write a journal of format 3 and a plan of format 2, which only long lists of dependencies bring about.
// Usage, from the root of that release's built checkout:
//   unshare --uts sh -c 'hostname ci && node THIS-FILE OUTPUT-FOLDER'
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create as createTar } from "tar";
import { Workspace } from "../kit/lib/workspace.mjs";

const folder = new Workspace({ "main.tf": "" });

async function cairn(words) {
  const { code, stdout, stderr } = await folder.exec("cairn", words.split(" "));
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** Each of 120 objects depends on a thousand blocks of this type, less the one with its own number. */
async function push(type, serial) {
  const blocks = Array.from({ length: 1000 }, (_, index) => `${type}.n${index}`);
  const instances = blocks.slice(0, 120).map((own, index) => ({
    index_key: index,
    schema_version: 0,
    attributes: { id: `id${index}` },
    dependencies: blocks.filter((block) => block !== own).sort(),
  }));
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resources = [{ mode: "managed", type: "terraform_data", name: "user", provider, instances }];
  folder.write("../pushed", JSON.stringify({ version: 4, lineage: "lists", serial, outputs: {}, resources }));
  await cairn("state push ../pushed");
}

// The first lists survive only in the table of the checkpoint, and the second only in that of their run.
await push("a", 1);
await sleep(1100);
const cut = new Date().toISOString().replace(/\.\d+/, "");
await push("b", 10);
assert.match(await cairn(`journal prune -auto-approve -before=${cut}`), /Dropped 1 run/);
await cairn("plan -out=saved.plan");
const { seq: pushSeq } = JSON.parse((await cairn("log -json")).split("\n")[0]);
folder.write("../expected.json", JSON.stringify({ pushSeq, verify: JSON.parse(await cairn("journal verify -json")) }));

fs.mkdirSync(process.argv[2], { recursive: true });
const file = path.resolve(process.argv[2], "lists.tar.gz");
const filter = (name) => !name.endsWith(".backup");
await createTar({ file, cwd: folder.root, gzip: { level: 9 }, portable: true, filter }, ["work", "expected.json"]);
folder.remove();
