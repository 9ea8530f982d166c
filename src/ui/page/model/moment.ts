import { computed } from "@preact/signals";
import { stateAfterKill } from "../../../history/node-states.js";
import { lookOf } from "./looks.js";
import { isAtEnd, position } from "./playback.js";
import { recording, run, shape, steps } from "./session.js";

const ACTION_WORDS = new Map(
  Object.entries({ "delete-create": "replace", "create-delete": "replace", "create-forget": "replace", "no-op": "" }),
);

const wordFor = (action = ""): string => ACTION_WORDS.get(action) ?? action;

/** Whether the run may still be at work. */
export const isLive = computed(() => lookOf(run.value?.status ?? "") === "working");

/** A run that is gone works on nothing. Only a write that it left unanswered is in doubt. */
export function stateAfterEnd(state: string): string {
  const left = stateAfterKill(state);
  return lookOf(left) === "working" ? "interrupted" : left;
}

const isOver = computed(() => !isLive.value && isAtEnd.value && recording.value.lastSeq >= (run.value?.lastSeq ?? 0));

/** The state and the action of each node, at the slider's position. */
export const moment = computed(() => {
  const states = shape.value.nodes.map(({ initial }) => initial);
  const actions = shape.value.nodes.map(({ action }) => wordFor(action));
  for (const { node, state, action } of steps.value.slice(0, position.value)) {
    states[node] = state;
    if (action) actions[node] = wordFor(action);
  }
  return { states: isOver.value ? states.map(stateAfterEnd) : states, actions };
});
