import { computed } from "@preact/signals";
import { stateAfterKill } from "../../../history/node-states.js";
import { isAtEnd, position } from "./playback.js";
import { run, shape, steps } from "./session.js";

const ACTION_WORDS = new Map(Object.entries({ "delete-create": "replace", "create-delete": "replace", "no-op": "" }));

const wordFor = (action = ""): string => ACTION_WORDS.get(action) ?? action;

const wasKilled = computed(() => run.value?.status === "interrupted" && run.value.ended === undefined);

/** The state and the action of each node, at the slider's position. */
export const moment = computed(() => {
  const states = shape.value.nodes.map(({ initial }) => initial);
  const actions = shape.value.nodes.map(({ action }) => wordFor(action));
  for (const { node, state, action } of steps.value.slice(0, position.value)) {
    states[node] = state;
    if (action) actions[node] = wordFor(action);
  }
  return { states: wasKilled.value && isAtEnd.value ? states.map(stateAfterKill) : states, actions };
});
