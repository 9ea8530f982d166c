import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { systemClock } from "../../journal/clock.js";
import { Patience, reportMovement, Silence } from "../../src/backends/remote/patience.js";
import { type StoreWait, storeWaits } from "../../src/system/waits.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const never = () => new Promise<never>(() => {});
const after = (seconds: number) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** How many seconds the call takes to be given up. */
async function secondsOf(call: Promise<unknown>) {
  const began = Date.now();
  const ended = call.catch((caught) => caught instanceof Silence && (Date.now() - began) / 1000);
  await vi.runAllTimersAsync();
  return ended;
}

test("calls to a silent store share one allowance, and say what they wait for", async () => {
  const waits: StoreWait[] = [];
  onTestFinished(storeWaits.subscribe((wait) => waits.push(wait)));
  const patience = new Patience("store", systemClock);
  await secondsOf(patience.watch(() => after(20.5).then(() => Promise.reject(new Error("cannot connect")))));
  expect(await secondsOf(patience.watch(never))).toBe(80);
  await patience.watch(async () => "one answer");
  expect(await secondsOf(patience.watch(never))).toBe(5);
  expect(waits[0]).toEqual({ store: "store", seconds: 10, limitSeconds: 100 });
});

test("a store that has come back gets its whole allowance again", async () => {
  const patience = new Patience("store", systemClock);
  await secondsOf(patience.watch(never));
  vi.advanceTimersByTime(101_000);
  await patience.watch(async () => "an answer");
  expect(await secondsOf(patience.watch(never))).toBe(100);
});

test("a transfer is given up only once it has stopped moving", async () => {
  const transfer = new Patience("store", systemClock).watch(async (signal) => {
    for (let piece = 0; piece < 10; piece++) await after(90).then(() => reportMovement(signal));
    await never();
  });
  expect(await secondsOf(transfer)).toBeCloseTo(1000, -1);
});
