import { pack, unpack } from "../values/packed.js";
import { type CallSubject, type Doubt, objectKey, type StoredObject } from "./object.js";
import { type AsStored, ListReader, ListWriter } from "./shared-lists.js";
import { State, type StoredOutput } from "./state.js";

export interface PackedOutput {
  readonly value: string;
  readonly sensitive: boolean;
}

/** A whole state as plain JSON. */
export interface StateData extends Pick<State, "lineage" | "serial" | "checks" | "undertaking"> {
  readonly objects: readonly StoredObject[];
  readonly doubts: readonly Doubt[];
  /** Absent where none is. */
  readonly owed?: readonly CallSubject[];
  readonly outputs: readonly (readonly [string, PackedOutput])[];
}

export const packOutput = ({ value, sensitive }: StoredOutput): PackedOutput => ({ value: pack(value), sensitive });

export const unpackOutput = ({ value, sensitive }: PackedOutput): StoredOutput => ({ value: unpack(value), sensitive });

export const toStateData = (state: State): StateData => ({
  lineage: state.lineage,
  serial: state.serial,
  objects: [...state.objects.values()],
  doubts: [...state.doubts.values()],
  owed: state.owed.size ? [...state.owed.values()] : undefined,
  outputs: [...state.outputs].map(([name, output]) => [name, packOutput(output)]),
  checks: state.checks,
  undertaking: state.undertaking,
});

/** The same as it is stored. */
export interface StoredState extends Omit<StateData, "objects" | "doubts"> {
  readonly objects: readonly AsStored<StoredObject>[];
  readonly doubts: readonly AsStored<Doubt>[];
}

/** `lists` is the table that the objects and doubts refer to, if any does. */
export function storeState(state: State): { readonly stored: StoredState; readonly lists?: string } {
  const writer = new ListWriter();
  const data = toStateData(state);
  const objects = data.objects.map((object) => writer.stored(object));
  const doubts = data.doubts.map((doubt) => writer.stored(doubt));
  return { stored: { ...data, objects, doubts }, lists: writer.takeAddition() };
}

export function restoreState(data: StoredState, lists?: string): State {
  const reader = new ListReader(lists);
  const state = new State();
  state.lineage = data.lineage;
  state.serial = data.serial;
  for (const object of data.objects) state.objects.set(objectKey(object), reader.restored<StoredObject>(object));
  for (const doubt of data.doubts) state.doubts.set(objectKey(doubt), reader.restored<Doubt>(doubt));
  for (const invocation of data.owed ?? []) state.owed.set(objectKey(invocation), invocation);
  for (const [name, output] of data.outputs) state.outputs.set(name, unpackOutput(output));
  state.checks = data.checks;
  state.undertaking = data.undertaking;
  return state;
}

/** A line of JSON, and a second one if the state shares lists. */
export function encodeState(state: State): string {
  const { stored, lists } = storeState(state);
  return lists === undefined ? JSON.stringify(stored) : `${JSON.stringify(stored)}\n${lists}`;
}

export function decodeState(text: string): State {
  const [stored = "", lists] = text.split("\n");
  return restoreState(JSON.parse(stored), lists);
}
