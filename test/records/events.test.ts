import { expect, expectTypeOf, test } from "vitest";
import type { JournalEvent } from "../../journal/event.js";
import type { TransitionName } from "../../machines/charts.js";
import type { Action } from "../../src/plan/plan.js";
import type { TransitionData } from "../../src/records/event-data.js";
import { decodeEvent, encodeData, type RecordedEvent, runEvent } from "../../src/records/events.js";

const planned = (data: JournalEvent["data"]): JournalEvent => ({
  seq: 1,
  run: "run",
  time: 0,
  name: "PLANNED",
  node: "a.b",
  address: "a.b",
  from: "planning",
  to: "planned",
  data,
});

test.each([
  [[""], { kind: "vanished" }],
  [["tags", "size"], { kind: "changed", paths: ["tags", "size"] }],
  [undefined, undefined],
])("the stored drift %j is read as %j, and written as it was stored", (drifted, drift) => {
  const stored = { action: "no-op", drifted, onlyRead: true };
  const { data } = decodeEvent(planned(stored));
  expect(data.drifted).toEqual(drift);
  expect(JSON.stringify(encodeData(data))).toBe(JSON.stringify(stored));
});

test("an event without data is read with empty data, and written with none", () => {
  const { data } = decodeEvent(planned(undefined));
  expect(data).toEqual({});
  expect(encodeData(data)).toBeUndefined();
});

test("a note on a saved plan stores a vanished object as a transition does", () => {
  expect(runEvent("change.noted", { drifted: { kind: "vanished" } }).data).toEqual({ drifted: [""] });
});

test("an event's name tells what it carries", () => {
  expectTypeOf<keyof TransitionData>().toEqualTypeOf<TransitionName>();
  expectTypeOf<RecordedEvent<"APPLY">["data"]["action"]>().toEqualTypeOf<Action>();
  expectTypeOf<RecordedEvent<"APPLY">["data"]["errors"]>().toEqualTypeOf<undefined>();
  expectTypeOf<RecordedEvent<"round.started">["node"]>().toEqualTypeOf<undefined>();
});
