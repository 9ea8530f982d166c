import { hasTag } from "../../../machines/charts.js";
import type { EditTransition } from "../../audit/edit-transitions.js";
import type { LoggedTransition } from "../../audit/transitions.js";
import { intervalText } from "../../history/outside.js";
import { whoRan } from "../../history/provenance.js";
import type { RunRecord } from "../../history/runs.js";
import type { Planner, Provenance, Revision } from "../../plan/provenance.js";
import { verdictText } from "../../plan/verdict.js";
import { encodeData } from "../../records/events.js";
import { recoveryRemark } from "../../records/look-text.js";
import { intervalToJson } from "./changes.js";
import { plainLine, type Style } from "./style.js";

const iso = (time: number): string => new Date(time).toISOString();

const dateAndTime = (time: number): string => iso(time).slice(0, 19).replace("T", " ");

const plannerToJson = ({ user, host, actor, job, time }: Planner) => ({
  user,
  host,
  actor: actor ?? null,
  job: job ?? null,
  time: iso(time),
});

export const runToJson = ({ started, ended, commit, ...run }: RunRecord) => ({
  id: run.id,
  user: run.user,
  host: run.host,
  started: iso(started),
  ended: ended === undefined ? null : iso(ended),
  command: run.command,
  commit: commit ?? null,
  dirty: run.dirty ?? null,
  dirty_files: run.dirtyFiles,
  actor: run.actor ?? null,
  job: run.job ?? null,
  notes: run.notes ?? {},
  planned: run.planned ? plannerToJson(run.planned) : null,
  status: run.status,
  state_file_behind: run.stateFileBehind,
  counts: run.counts,
  operation: run.operation,
  resumes: run.resumes,
  rolls_back_to: run.rollsBackTo,
  first_seq: run.firstSeq,
  last_seq: run.lastSeq,
  head: run.head,
});

const isEditTransition = (transition: LoggedTransition): transition is EditTransition => "between" in transition;

export function transitionToJson(transition: LoggedTransition) {
  const { seq, run, time, address, from, to, name, node, data } = transition;
  const between = isEditTransition(transition) && transition.between ? intervalToJson(transition.between) : undefined;
  return { seq, run, time: iso(time), address, from, to, event: name, node, data: encodeData(data), between };
}

const COUNT_SIGNS = Object.entries({
  added: "+",
  changed: "~",
  destroyed: "-",
  imported: "<",
  forgotten: ".",
  invoked: "!",
});

function paintState(text: string, style: Style): string {
  if (/^(failed|interrupted|refused|could_not_run)/.test(text)) return style.red(text);
  if (/^(in.?doubt|skipped|deferred|cancelled)/i.test(text)) return style.yellow(text);
  return /^succeeded/.test(text) || hasTag(text.trimEnd(), "done") ? style.green(text) : text;
}

const statusText = ({ status, stateFileBehind }: Pick<RunRecord, "status" | "stateFileBehind">): string =>
  status.replace("_", " ") + (stateFileBehind ? ", state file behind" : "");

export const paintedStatus = (run: Pick<RunRecord, "status" | "stateFileBehind">, style: Style): string =>
  paintState(plainLine(statusText(run)), style);

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

/** A commit as `git describe` marks it, and with a question mark where nobody knows whether the files were like it. */
function shortRevision({ commit, dirty }: Revision): string {
  if (commit === undefined) return "";
  return commit.slice(0, 8) + (dirty === undefined ? "?" : dirty ? "-dirty" : "");
}

export const noteTexts = ({ notes = {} }: Provenance): string[] =>
  Object.entries(notes).map(([key, text]) => `${key}=${text}`);

export function runTable(runs: readonly RunRecord[], style: Style): string[] {
  const titles = ["RUN", "STARTED (UTC)", "TOOK", "STATUS", "CHANGES", "WHO", "COMMIT", "COMMAND"];
  if (runs.some(({ notes }) => notes)) titles.push("NOTES");
  const rows = runs.map((run) => [
    plainLine(run.id),
    dateAndTime(run.started),
    run.ended === undefined ? "" : duration(run.ended - run.started),
    plainLine(statusText(run)),
    plainLine(COUNT_SIGNS.flatMap(([name, sign]) => (run.counts[name] ? `${sign}${run.counts[name]}` : [])).join(" ")),
    ...[run.actor ?? `${run.user}@${run.host}`, shortRevision(run), String(run.command), noteTexts(run).join(", ")].map(
      plainLine,
    ),
  ]);
  const widths = titles.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), title.length),
  );
  const padded = (row: readonly string[]): string[] => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  const status = titles.indexOf("STATUS");
  const painted = rows.map((row) =>
    padded(row).map((cell, column) => (column === status ? paintState(cell, style) : cell)),
  );
  return [style.bold(padded(titles).join("  ").trimEnd()), ...painted.map((row) => row.join("  ").trimEnd())];
}

export function runHeading({ id, command, started, ...run }: RunRecord, style: Style): string {
  const origin = plainLine(`${whoRan(run)}, ${dateAndTime(started)} UTC`);
  return `${style.bold(`Run ${plainLine(id)}`)}  ${plainLine(command)}  (${origin}, ${paintedStatus(run, style)})`;
}

/** What the lines of a log stand under. Another tool's write is no deed of the run that found it. */
export function headingOf(transition: LoggedTransition, run: RunRecord, style: Style): string {
  const between = isEditTransition(transition) && transition.between;
  if (!between) return runHeading(run, style);
  return `${style.bold("Another tool")}  (${intervalText(between)}, found by run ${plainLine(transition.run)})`;
}

function remarksOnEdit({ from, to, data: { movedFrom, movedTo }, between }: EditTransition): string {
  const moves = [movedFrom && `moved from ${movedFrom}`, movedTo && `moved to ${movedTo}`].filter(Boolean).join("; ");
  const deed =
    to === "absent" ? "removed from the state" : from === "absent" ? "put into the state" : "edited in the state";
  return `${moves || deed}${between ? " by another tool" : ""}`;
}

function remarksOn(transition: LoggedTransition): string {
  if (isEditTransition(transition)) return remarksOnEdit(transition);
  if (transition.name === "policy.checked") return verdictText(transition.data);
  const { action, id, forcedBy, drifted, movedFrom, imported, container, waitsFor, blockedBy, errors, provisioner } =
    transition.data;
  return [
    action,
    provisioner,
    id !== undefined && `id ${id}`,
    forcedBy && `forced by ${forcedBy.join(", ")}`,
    drifted && (drifted.kind === "vanished" ? "vanished" : "drifted"),
    transition.data.notRefreshed && "not read",
    movedFrom && `moved from ${movedFrom}`,
    imported && "imported",
    container && `with ${container}`,
    waitsFor && `waits for ${waitsFor}`,
    blockedBy && `blocked by ${blockedBy}`,
    recoveryRemark(transition),
    errors?.[0]?.summary,
  ]
    .filter(Boolean)
    .join("; ");
}

const LONGEST_STATE = "provisioning".length;

export function transitionLine(transition: LoggedTransition, style: Style): string {
  const { seq, time, node, from, to } = transition;
  const remarks = remarksOn(transition);
  const [before, after] = [plainLine(from).padStart(LONGEST_STATE), plainLine(to).padEnd(LONGEST_STATE)];
  const moment = style.dim(`${String(seq).padStart(7)}  ${iso(time).slice(11, 23)}`);
  return `${moment} ${before} → ${paintState(after, style)} ${plainLine(node)}${remarks && style.dim(`  (${plainLine(remarks)})`)}`;
}
