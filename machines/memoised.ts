import type { ActorLogic, AnyMachineSnapshot, AnyStateMachine, EventObject } from "xstate";

type MemoisedChart = ActorLogic<AnyMachineSnapshot, EventObject>;

const memoisedCharts = new Map<AnyStateMachine, MemoisedChart>();

/**
 * A chart that works out each transition once, for all of its actors. That is sound because charts have no
 * effects and their events no data, so a snapshot and an event's name decide the next snapshot.
 */
export function memoised(machine: AnyStateMachine): MemoisedChart {
  const known = memoisedCharts.get(machine);
  if (known) return known;
  const chart = memoise(machine);
  memoisedCharts.set(machine, chart);
  return chart;
}

function memoise(machine: AnyStateMachine): MemoisedChart {
  let initial: AnyMachineSnapshot | undefined;
  const successors = new Map<AnyMachineSnapshot, Map<string, AnyMachineSnapshot>>();
  return {
    getInitialSnapshot: (scope) => (initial ??= machine.getInitialSnapshot(scope)),
    getPersistedSnapshot: (snapshot) => machine.getPersistedSnapshot(snapshot),
    transition(snapshot, event, scope) {
      const known = successors.get(snapshot)?.get(event.type);
      if (known) return known;
      const next = machine.transition(snapshot, event, scope);
      successors.set(snapshot, (successors.get(snapshot) ?? new Map()).set(event.type, next));
      return next;
    },
  };
}
