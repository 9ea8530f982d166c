import { hostname } from "node:os";
import { endProcess, processStartTime } from "../../providers/plugin/process-identity.js";
import type { RunEventData } from "../../records/event-data.js";
import { readEvents } from "../../records/events.js";
import type { CommandTrace } from "../../state/object.js";
import { isProcessAlive } from "../../store/liveness.js";
import type { StateStore } from "../../store/store.js";
import { endCommand, survivorsOf } from "./surviving-command.js";

/** A process that has outlived the cairn that started it. */
export interface Orphan {
  readonly source: string;
  readonly pid: number;
}

type Started = RunEventData["provider.started"];

/** Besides the runs that may have been writing, the runs of this many of the latest providers are looked at. */
const RECENT_PROVIDERS = 32;

/** The providers on this machine that have outlived a killed engine. */
function orphanedProviders({ state, journal }: StateStore): Started[] {
  const name = "provider.started";
  const recent = journal.events({ name, descending: true, limit: RECENT_PROVIDERS });
  const named = [...state.doubts.values(), ...recent].map(({ run }) => run);
  return [...new Set([...(state.undertaking?.runs ?? []), ...named])].flatMap((id) => {
    const run = journal.run(id);
    if (!run || run.status !== undefined || run.facts.host !== hostname() || isProcessAlive(run.facts)) return [];
    return [...readEvents(journal, { run: id, name })]
      .map(({ data }) => data)
      .filter(({ pid, startTime }) => processStartTime(pid) === startTime);
  });
}

/** A provisioner that has ended may have left a server running on purpose, so only those in doubt count. */
function commandsInDoubt(store: StateStore): CommandTrace[] {
  return [...store.state.doubts.values()].flatMap(({ run: id, command }) => {
    const run = store.journal.run(id);
    const isUnderWay = run !== undefined && run.status === undefined && isProcessAlive(run.facts);
    return command && !isUnderWay ? [command] : [];
  });
}

/** The providers and the provisioners' processes on this machine that have outlived their run. */
export const orphansOf = (store: StateStore): Orphan[] => [
  ...orphanedProviders(store),
  ...commandsInDoubt(store).flatMap((command) => survivorsOf(command).map((pid) => ({ source: "local-exec", pid }))),
];

/** An orphan may still be creating something, so it ends before anything is settled. */
export async function endOrphans(store: StateStore): Promise<void> {
  await Promise.all([...orphanedProviders(store).map(endProcess), ...commandsInDoubt(store).map(endCommand)]);
}
