import { greatest, sum } from "d3-array";
import type { JSX } from "preact";
import type { Phase } from "../../protocol/run-update.js";
import { formatDuration } from "../format.js";
import { recording, run } from "../model/session.js";
import { period } from "./lanes.js";
import { lengthOf } from "./scale.js";

/** A shorter wait for slots is not what made the run take as long as it did. */
const LEAST_QUEUED_SHARE = 0.1;

const queuedIn = ({ criticalCalls }: Phase): number => sum(criticalCalls, ({ queued }) => queued && lengthOf(queued));

function limitNote(): string | undefined {
  const { phases } = recording.value;
  const queued = sum(phases, queuedIn);
  const whole = lengthOf(period.value);
  const approving = sum(phases, ({ approval }) => approval && lengthOf(approval));
  if (queued === 0 || queued < LEAST_QUEUED_SHARE * (whole - approving)) return undefined;
  const limit = `-parallelism=${greatest(phases, queuedIn)?.parallelism}`;
  return `${limit} held the run up: the critical path waited ${formatDuration(queued)} of ${formatDuration(whole)} for a free slot.`;
}

const paceNotes = (): string[] =>
  recording.value.phases.flatMap(({ name, paceNotes = [] }) =>
    paceNotes.map((note) => `In the ${name} phase, ${note}`),
  );

function endNote(): string | undefined {
  const { status, ended } = run.value ?? {};
  if (status === "unfinished")
    return "No end is recorded, and whether the run is still alive cannot be seen from here.";
  const wasKilled = status === "interrupted" && ended === undefined;
  return wasKilled ? "The run was killed. The timeline ends where it was last known to be alive." : undefined;
}

/** What the bars alone do not tell about the run's time. */
export const TimelineNotes = (): JSX.Element => (
  <>
    {[limitNote(), ...paceNotes(), endNote()].map(
      (note) =>
        note && (
          <p key={note} class="timeline-note" role="note">
            {note}
          </p>
        ),
    )}
  </>
);
