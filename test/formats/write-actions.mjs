// Makes a release write a journal of format 4 and a plan of format 3, with one action in doubt and one that is owed.
// Usage, from the root of that release's built checkout:
//   unshare --uts sh -c 'hostname ci && node THIS-FILE OUTPUT-FOLDER'
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { create as createTar } from "tar";
import { Workspace } from "../kit/lib/workspace.mjs";

const folder = new Workspace({
  "main.tf": `
action "act_run" "step" {
  count = 3
  config {
    name = "step\${count.index}"
    text = caller.id
  }
}

resource "sim_thing" "web" {
  name = "web"
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.act_run.step[0], action.act_run.step[1], action.act_run.step[2]]
    }
  }
}
`,
});

async function cairn(words, status = 0) {
  const { code, stdout, stderr } = await folder.exec("cairn", words.split(" "));
  assert.equal(code, status, stdout + stderr);
  return stdout;
}

const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const registry = "../mirror/registry.terraform.io/hashicorp";
const [platform] = fs.readdirSync(folder.path(`${registry}/sim/1.0.0`));
const launcher = `#!/bin/sh\nexec "${process.execPath}" "${path.resolve("test/providers/fixtures/action-plugin.mjs")}"\n`;
folder.write(`${registry}/act/1.0.0/${platform}/terraform-provider-act_v1.0.0`, launcher, 0o755);
await folder.init("cairn");

folder.cloud.faults = { "run step1": "crash" };
await cairn("apply -auto-approve", 3);
folder.cloud.faults = {};
await cairn("plan -out=saved.plan");
const expected = {
  runs: jsonLines(await cairn("runs -json")),
  log: jsonLines(await cairn("log -json")),
  verify: JSON.parse(await cairn("journal verify -json")),
  status: JSON.parse(await cairn("status -json")),
  state: JSON.parse(await cairn("state pull")),
};
folder.write("../expected.json", JSON.stringify(expected));

fs.mkdirSync(process.argv[2], { recursive: true });
const file = path.resolve(process.argv[2], "actions.tar.gz");
const filter = (name) => !/\.backup$|\.terraform\/|\.lock\.hcl$|cloud\/pids\/./.test(name);
const parts = ["work", "cloud", "expected.json"];
await createTar({ file, cwd: folder.root, gzip: { level: 9 }, portable: true, filter }, parts);
folder.remove();
