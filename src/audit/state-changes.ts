import { formatProvider } from "../config/address-text.js";
import type { History } from "../history/history.js";
import { maskEcho } from "../plan/object-value.js";
import { changesFile, differences } from "../state/difference.js";
import { objectKey, type StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import type { Value } from "../values/value.js";
import { compareAddresses } from "./addresses.js";

/** A state, with the `seq` whose run knew the types of its objects. */
export interface StateMoment {
  readonly state: State;
  readonly seq: number;
}

/** How one object or output differs between two states. The values carry their sensitive marks. */
export interface StateChange {
  readonly address: string;
  readonly action: "add" | "remove" | "change";
  readonly before?: Value;
  readonly after?: Value;
  /** What differs besides the attributes. */
  readonly notes: readonly string[];
}

function notesOn(before: StoredObject | undefined, after: StoredObject | undefined): string[] {
  if (!before || !after) return after?.tainted ? ["tainted"] : [];
  const differ = (textOf: (object: StoredObject) => unknown): boolean =>
    JSON.stringify(textOf(before)) !== JSON.stringify(textOf(after));
  return [
    differ((it) => it.tainted) && (after.tainted ? "now tainted" : "no longer tainted"),
    differ((it) => formatProvider(it.provider)) && `now managed by ${formatProvider(after.provider)}`,
    differ((it) => it.dependencies) && `now depends on ${after.dependencies.join(", ") || "nothing"}`,
    differ((it) => it.createBeforeDestroy) && `create_before_destroy is now ${after.createBeforeDestroy}`,
    differ((it) => it.schemaVersion) && `its schema version is now ${after.schemaVersion}`,
    differ((it) => it.sensitivePaths.map((path) => JSON.stringify(path)).sort()) && "other attributes are sensitive",
    differ((it) => [it.identity?.json, it.private || undefined]) &&
      "its identity or its provider's private data changed",
  ].filter((note) => note !== false);
}

const actionOf = (before: unknown, after: unknown): StateChange["action"] =>
  before && after ? "change" : after ? "add" : "remove";

/** Objects by address, and then outputs. Each is decoded as it is asked for. */
export function* stateChanges(history: History, from: StateMoment, to: StateMoment): Iterable<StateChange> {
  // Whether the journal knows an object's unmarked secrets is no difference in the state.
  const effects = differences(from.state, to.state).filter((it) => it.kind !== "put" || changesFile(from.state, it));
  const keys = effects.flatMap((it) => (it.kind === "put" ? objectKey(it.object) : it.kind === "remove" ? it.key : []));
  for (const address of keys.sort(compareAddresses)) {
    const [old, current] = [from.state.objects.get(address), to.state.objects.get(address)];
    const sides = {
      before: old && history.masking.markObject(old, from.seq),
      after: current && history.masking.markObject(current, to.seq),
    };
    yield { address, action: actionOf(old, current), ...maskEcho(sides), notes: notesOn(old, current) };
  }
  for (const name of effects.flatMap((it) => (it.kind === "output" ? it.name : [])).sort()) {
    const [before, after] = [from, to].map(({ state, seq }) => {
      const output = state.outputs.get(name);
      return output && history.masking.markOutput(name, output, seq);
    });
    yield { address: `output.${name}`, action: actionOf(before, after), before, after, notes: [] };
  }
}
