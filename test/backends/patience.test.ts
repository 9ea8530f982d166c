import { expect, onTestFinished, test } from "vitest";
import { sleep } from "../../journal/clock.js";
import { Patience, reportMovement, Silence } from "../../src/backends/remote/patience.js";
import { type StoreWait, storeWaits } from "../../src/system/waits.js";
import { ManualClock } from "./manual-clock.js";

const never = () => new Promise<never>(() => {});

function store() {
  const clock = new ManualClock();
  /** How many seconds the call takes to be given up. */
  async function secondsOf(call: Promise<unknown>) {
    const began = clock.now();
    let seconds: number | false | undefined;
    call.catch((caught) => {
      seconds = caught instanceof Silence && (clock.now() - began) / 1000;
    });
    while (seconds === undefined) await clock.advance(1);
    return seconds;
  }
  const after = (seconds: number) => sleep(clock, seconds * 1000);
  return { clock, secondsOf, after, patience: new Patience("store", clock) };
}

test("calls to a silent store share one allowance, and say what they wait for", async () => {
  const { patience, secondsOf, after } = store();
  const waits: StoreWait[] = [];
  onTestFinished(storeWaits.subscribe((wait) => waits.push(wait)));
  await secondsOf(patience.watch(() => after(20.5).then(() => Promise.reject(new Error("cannot connect")))));
  expect(await secondsOf(patience.watch(never))).toBe(80);
  await patience.watch(async () => "one answer");
  expect(await secondsOf(patience.watch(never))).toBe(5);
  expect(waits[0]).toEqual({ store: "store", seconds: 10, limitSeconds: 100 });
});

test("a store that has come back gets its whole allowance again", async () => {
  const { clock, patience, secondsOf } = store();
  await secondsOf(patience.watch(never));
  await clock.advance(101);
  await patience.watch(async () => "an answer");
  expect(await secondsOf(patience.watch(never))).toBe(100);
});

test("a transfer is given up only once it has stopped moving", async () => {
  const { patience, secondsOf, after } = store();
  const transfer = patience.watch(async (signal) => {
    for (let piece = 0; piece < 10; piece++) await after(90).then(() => reportMovement(signal));
    await never();
  });
  expect(await secondsOf(transfer)).toBeCloseTo(1000, -1);
});
