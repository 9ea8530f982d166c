import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../journal/row.js";
import { openProject } from "../../src/engine/project.js";
import { FakeStore } from "../backends/fake-service.js";
import { serveState } from "../support/state-server.js";
import { Fixture } from "./fixture.js";

test("a local journal opens whole, and its interrupted run resumes", async () => {
  const fixture = new Fixture("local");
  const statuses = fixture.expected.runs.map(({ operation, status }) => `${operation} ${status}`);
  expect(statuses).toEqual([
    "apply succeeded",
    "journal prune succeeded",
    "plan succeeded",
    "apply failed",
    "apply interrupted",
  ]);
  await fixture.expectWhole();
  await (await fixture.initialise()).expectResumable();
});

test("the journal of an http backend opens whole, and its interrupted run resumes", async () => {
  const fixture = new Fixture("http");
  const { address } = await serveState(fixture.stored.get("state"));
  fixture.env.TF_HTTP_ADDRESS = address;
  // The files are named after the state's address, and this server has another port.
  const [old, now] = ["http://127.0.0.1:8080/state", address].map((url) => sha256(url).slice(0, 12));
  for (const name of fixture.files().filter((file) => file.includes(old))) {
    renameSync(fixture.path(name), fixture.path(name.replace(old, now)));
  }
  await fixture.expectWhole();
  await (await fixture.initialise()).expectResumable();
});

test("a saved plan reads as it did, and applies", async () => {
  const fixture = await new Fixture("plan").initialise();
  expect(JSON.parse(await fixture.succeed("show -json saved.plan"))).toMatchObject(fixture.expected);
  await fixture.succeed("apply saved.plan");
  expect(fixture.objects()).toEqual(["app0-1", "app1-1", "db-1", "net-1"]);
  expect([fixture.cloud.get("net-1").value, fixture.cloud.get("app0-1").secret]).toEqual(["size 2", "hunter2"]);
});

// test/services/formats.test.ts puts the same objects into the real servers.
test.each(["s3", "pg"] as const)("a shared log from %s opens whole, and its run resumes", async (name) => {
  const fixture = new Fixture(name);
  await fixture.succeed(["init", "-backend=false", `-plugin-dir=${fixture.mirrors[0]}`]);
  const store = new FakeStore();
  for (const [key, content] of fixture.stored) {
    if (key === "state") store.records.set("state", content.toString());
    else store.objects.set(key.replace("state.journal/", ""), content);
  }
  const project = openProject({ directory: fixture.dir, environment: fixture.env, backend: store.machine() });
  const { verify, runs } = fixture.expected;
  await project.reading(
    ({ journal }) => {
      expect({ sound: true, ...journal.verify() }).toEqual(verify);
      expect(journal.runs().map(({ id, head }) => ({ id, head }))).toEqual(runs.map(({ id, head }) => ({ id, head })));
    },
    { history: true },
  );
  expect((await project.status()).doubts).toMatchObject([{ foundId: "db-1" }]);
  expect(await project.resume({ answerDoubt: async () => ({ adopt: "db-1" }) })).toMatchObject({ status: "succeeded" });
  expect(fixture.objects()).toEqual(["app0-1", "app1-1", "db-1", "net-1"]);
  expect(fixture.cloud.get("app1-1").secret).toBe("hunter2");
});
