import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { replayRun } from "../../src/audit/replay.js";
import { RunStates } from "../../src/history/run-states.js";
import { stateDigest } from "../../src/state/difference.js";
import { box, Estate } from "./estate.js";

const TWO = box("db", 'secret = "swordfish"') + box("app", "parent = toy_box.db.id");

async function twoRuns() {
  const estate = new Estate(TWO);
  await estate.apply();
  const { head } = await estate.apply({ replace: ["toy_box.db"] });
  const { seq, effects } = await estate.history(
    ({ journal }) => journal.last({ name: "APPLIED", address: "toy_box.db" }) ?? expect.unreachable(),
  );
  return { estate, head, seq, object: effects?.[0]?.value };
}

describe("verification", () => {
  test.each([
    ["a changed event", (seq: number) => `UPDATE events SET time = time + 1 WHERE seq = ${seq}`],
    ["a removed event", (seq: number) => `DELETE FROM events WHERE seq = ${seq}`],
    [
      "a removed event whose gap is closed",
      (seq: number) =>
        `DELETE FROM events WHERE seq = ${seq}; UPDATE events SET seq = -seq WHERE seq > ${seq}; UPDATE events SET seq = -seq - 1 WHERE seq < 0`,
    ],
    [
      "two events that changed places",
      (seq: number) =>
        `UPDATE events SET seq = -seq WHERE seq IN (${seq}, ${seq + 1}); UPDATE events SET seq = ${2 * seq + 1} + seq WHERE seq < 0`,
    ],
    [
      "a changed stored value",
      (_: number, hash?: string) => `UPDATE texts SET text = replace(text, 'db-2', 'db-3') WHERE hash = '${hash}'`,
    ],
  ])("names the place of %s", async (_, sql) => {
    const { estate, seq, object } = await twoRuns();
    expect(await estate.history(({ journal }) => journal.verify().problem)).toBeUndefined();
    estate.tamper(sql(seq, object));
    expect(await estate.history(({ journal }) => journal.verify().problem?.seq)).toBe(seq);
  });

  test("a cut tail shows only against the head that the run printed", async () => {
    const { estate, seq, head } = await twoRuns();
    expect(await estate.history(({ journal }) => journal.verify(head).problem)).toBeUndefined();
    estate.tamper(`DELETE FROM events WHERE seq >= ${seq}`);
    expect(await estate.history(({ journal }) => journal.verify().problem)).toBeUndefined();
    expect(await estate.history(({ journal }) => journal.verify(head).problem?.seq)).toBe(seq);
  });
});

describe("replay", () => {
  const replay = (estate: Estate) => estate.history((history) => [...replayRun(history, history.run("last"))].length);

  test.each([
    ["to_state = 'failed'", /its actor goes to applied/],
    ["from_state = 'planned'", /its actor is applying by then/],
    ["name = 'DESTROYED'", /its chart does not allow that event there/],
  ])("fails where a transition has %s", async (change, message) => {
    const { estate, seq } = await twoRuns();
    estate.tamper(`UPDATE events SET ${change} WHERE seq = ${seq}`);
    await expect(replay(estate)).rejects.toThrow(new RegExp(`At seq ${seq} .*${message.source}`));
  });

  test("of a resume goes on from the actors of the run before it", async () => {
    const estate = new Estate(TWO);
    estate.refused.add("app");
    await estate.apply({}, "failed");
    estate.refused.clear();
    await estate.project.resume();
    const { firstSeq, lastSeq } = await estate.history((history) => history.run("last"));
    expect(await replay(estate)).toBe(lastSeq - firstSeq + 1);
  });
});

describe("pruning", () => {
  const everyByte = ({ journalPath }: Estate) =>
    readdirSync(dirname(journalPath))
      .map((name) => readFileSync(join(dirname(journalPath), name), "latin1"))
      .join();

  test("takes an old secret out of every file, keeps the chain sound, and leaves an unfinished run to be resumed", async () => {
    const estate = new Estate(TWO);
    await estate.apply();
    const rotated = TWO.replace("swordfish", "barracuda");
    estate.write(rotated);
    await estate.apply();
    estate.write(rotated + box("late"));
    estate.refused.add("late");
    await estate.apply({}, "failed");
    estate.refused.clear();
    // An open reader keeps the write-ahead log from being deleted.
    await estate.history(async ({ journal }) => {
      expect(journal.runs()).toHaveLength(3);
      expect(everyByte(estate)).toContain("swordfish");
      expect((await estate.project.pruneJournal(Date.now() + 1)).pruned?.runs).toBe(2);
      expect(readdirSync(dirname(estate.journalPath))).toContain("terraform.tfstate.journal-wal");
      expect(everyByte(estate)).not.toContain("swordfish");
    });
    expect((await estate.project.resume()).counts.added).toBe(1);
    expect(await estate.history(({ journal }) => journal.verify().problem)).toBeUndefined();
    await expect(estate.history((history) => history.stateAt(3))).rejects.toThrow("no longer reaches back");
    expect(await estate.why("toy_box.late")).toContain("toy_box.late was created");
  });
});

describe("earlier states", () => {
  test("a run's states are the journal's, in whatever order they are asked for", async () => {
    const { estate } = await twoRuns();
    await estate.history((history) => {
      const run = history.run("last");
      const states = new RunStates(history, run);
      const seqs = Array.from({ length: run.lastSeq - run.firstSeq + 1 }, (_, offset) => run.firstSeq + offset);
      const digests = seqs.map((seq) => stateDigest(history.stateAt(seq)));
      expect(new Set(digests).size).toBeGreaterThan(3);
      expect(seqs.map((seq) => stateDigest(states.at(seq)))).toEqual(digests);
      expect(seqs.toReversed().map((seq) => stateDigest(states.at(seq)))).toEqual(digests.toReversed());
    });
  });

  test("what the schema calls sensitive is masked even where another tool's state does not list it", async () => {
    const estate = new Estate(`${TWO}resource "terraform_data" "echo" { input = { word = sensitive("swordfish") } }
output "word" {
  value     = toy_box.db.secret
  sensitive = true
}`);
    await estate.apply();
    const file = JSON.parse(readFileSync(join(estate.directory, "terraform.tfstate"), "utf8"));
    file.resources.find(({ name }: { name: string }) => name === "db").instances[0].sensitive_attributes = [];
    estate.write(JSON.stringify(file), "terraform.tfstate");
    rmSync(estate.journalPath);
    await estate.apply();
    const text = await estate.history((history) => {
      const { seq } = history.journal.last({ name: "state.adopted" }) ?? expect.unreachable();
      return history.masking.stateFileAt(seq);
    });
    expect(text).toContain('"secret": "(sensitive value)"');
    expect(text).not.toContain("swordfish");
  });
});
