import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { serveState } from "../support/state-server.js";

async function heldApply() {
  const server = await serveState();
  const folder = await new Folder({
    "main.tf": `terraform {\nbackend "http" { address = "${server.address}" }\n}\noutput "a" { value = 1 }\n`,
  }).initialise();
  await folder.succeed("apply -auto-approve");
  folder.write("more.tf", 'output "b" { value = "ours" }\n');
  const applying = folder.start("apply", { input: null });
  await applying.printed(/Enter a value/);
  const finish = () => {
    applying.child.stdin.end("yes\n");
    return applying.result;
  };
  return { server, state: JSON.parse(String(server.content)), finish };
}

test("an export refuses a state that has changed since it was read", async () => {
  const { server, state, finish } = await heldApply();
  const theirs = Buffer.from(JSON.stringify({ ...state, serial: 9, outputs: {} }));
  server.content = theirs;
  expect((await finish()).stderr).toMatch(/somebody\s+else\s+changed/);
  expect(server.content).toBe(theirs);
});

test("a server may lay the state out in its own way", async () => {
  const { server, state, finish } = await heldApply();
  server.content = Buffer.from(JSON.stringify(Object.fromEntries(Object.entries(state).reverse())));
  expect((await finish()).status).toBe(0);
  expect(String(server.content)).toContain("ours");
});
