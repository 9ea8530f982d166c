// In what order the runs of one test file go, and its states are destroyed. Runs are known by their places in the file.
import type { RunBlock } from "../../config/tests/run-block.js";
import { components, reachable } from "../../graph/digraph.js";
import { fail } from "../../syntax/diagnostic.js";

export type OrderedRun = Pick<RunBlock, "name" | "stateKey" | "isParallel" | "range"> & {
  /** The names of the runs whose outputs it reads. */
  readonly reads: readonly string[];
};

/** For each run, those that must end before it begins. It throws a DiagnosticError if runs wait for each other. */
export function waitsOfRuns(runs: readonly OrderedRun[]): number[][] {
  const waits = runs.map((run, place) =>
    runs.flatMap((other, otherPlace) => {
      const isApart = run.isParallel && other.isParallel && run.stateKey !== other.stateKey;
      return (otherPlace < place && !isApart) || run.reads.includes(other.name) ? otherPlace : [];
    }),
  );
  const circle = components(waits).find(([first = 0, second]) => second !== undefined || waits[first]?.includes(first));
  if (!circle) return waits;
  const members = runs.filter((_, place) => circle.includes(place));
  const [reader, read] =
    members.flatMap((run, place) =>
      members.slice(place).flatMap((other) => (run.reads.includes(other.name) ? [[run, other]] : [])),
    )[0] ?? [];
  const whose = reader === read ? "its own outputs" : `the outputs of "${read?.name}", which comes after it`;
  const detail = `The run "${reader?.name}" needs ${whose}, directly or through a variable or a provider of the file. An assertion has its own run's outputs as output.NAME.`;
  return fail("A run reads a run that has not ended", detail, reader?.range);
}

/** The place of the last run that uses a state. */
export const rankOf = (runs: readonly OrderedRun[], stateKey: string): number =>
  runs.findLastIndex((run) => run.stateKey === stateKey);

/** The ranks of the other states whose outputs the runs of this one read. */
export function ranksReadBy(runs: readonly OrderedRun[], key: string): number[] {
  const names = new Set(runs.flatMap(({ stateKey, reads }) => (stateKey === key ? reads : [])));
  const keys = runs.flatMap(({ name, stateKey }) => (names.has(name) && stateKey !== key ? stateKey : []));
  return [...new Set(keys)].map((other) => rankOf(runs, other));
}

/**
 * The states from the last used to the first, each with those before it in this list that must be destroyed first.
 * Two whose runs could overlap are destroyed side by side too.
 */
export function teardownOrder(
  runs: readonly OrderedRun[],
  waits: readonly (readonly number[])[],
): Map<string, string[]> {
  const keys = [...new Set(runs.map(({ stateKey }) => stateKey).toReversed())];
  const awaited = (key: string): Set<string | undefined> => {
    const own = runs.flatMap(({ stateKey }, place) => (stateKey === key ? place : []));
    return new Set([...reachable(own, (place) => waits[place] ?? [])].map((place) => runs[place]?.stateKey));
  };
  const awaitedBy = new Map(keys.map((key) => [key, awaited(key)]));
  const areTied = (a: string, b: string): boolean => Boolean(awaitedBy.get(a)?.has(b) || awaitedBy.get(b)?.has(a));
  return new Map(keys.map((key, place) => [key, keys.slice(0, place).filter((other) => areTied(key, other))]));
}

/**
 * Calls `work` for each key once it has ended for all that the key waits for, and for at most `width` keys at once. It
 * rejects only after all have ended.
 */
export async function inOrder<Key>(
  waits: ReadonlyMap<Key, readonly Key[]>,
  width: number,
  work: (key: Key) => Promise<void>,
): Promise<void> {
  const running = new Set<Promise<void>>();
  const inTurn = async (key: Key): Promise<void> => {
    while (running.size >= width) await Promise.race(running).catch(() => {});
    const promise = work(key).finally(() => running.delete(promise));
    running.add(promise);
    return promise;
  };
  const begun = new Map<Key, Promise<void>>();
  const ended = (key: Key): Promise<void> => {
    const promise = begun.get(key) ?? Promise.allSettled((waits.get(key) ?? []).map(ended)).then(() => inTurn(key));
    begun.set(key, promise);
    return promise;
  };
  const results = await Promise.allSettled([...waits.keys()].map(ended));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}
