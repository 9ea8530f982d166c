import type { BufferedOutput } from "../output.js";
import { plainLine, type Style } from "../render/style.js";
import type { PlanCount } from "./plan-count.js";
import { doing, formatSeconds } from "./step-text.js";
import type { StepTracker } from "./steps.js";

const FRAME_MILLISECONDS = 100;
/** A plan that is over sooner shows no count. */
const QUIET_PLAN_MILLISECONDS = 2000;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MAXIMUM_ROWS = 12;
const BAR_COLUMNS = 30;
// With wrapping off, a line is one row whatever its width, so the view always fits the room that is made for it.
const [WRAP_OFF, WRAP_ON] = ["\u001b[?7l", "\u001b[?7h"];
const [SAVE_CURSOR, RESTORE_CURSOR] = ["\u001b7", "\u001b8"];
const ERASE_ONWARD = "\u001b[J";
/** Unlike a line break, this keeps the column. It scrolls at the bottom of the screen. */
const DOWN = "\u001bD";

/** Draws rows under the cursor, and leaves it where it was. */
function underCursor(rows: readonly string[]): string {
  if (rows.length === 0) return "";
  const makeRoom = `${DOWN.repeat(rows.length)}\u001b[${rows.length}A`;
  return `${makeRoom}${SAVE_CURSOR}${WRAP_OFF}\r\n${rows.join("\r\n")}${WRAP_ON}${RESTORE_CURSOR}`;
}

/**
 * The running nodes and a progress bar, redrawn below the lines that scroll by. The cursor stays above them, and nothing
 * before it is ever erased. So what a child writes to the terminal, such as a prompt, stays there.
 */
export class LiveView {
  private scrolled = "";
  private hasRows = false;
  private readonly likelyToPrompt = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly output: BufferedOutput,
    private readonly style: Style,
    private readonly tracker: StepTracker,
    private readonly planCount: PlanCount,
  ) {}

  start(): void {
    this.timer ??= setInterval(() => this.draw(this.isHidden ? [] : this.rows(Date.now())), FRAME_MILLISECONDS);
  }

  /** A child that writes several lines to the terminal would write them into the rows, so these make way for the likely ones. */
  get isHidden(): boolean {
    return this.likelyToPrompt.size > 0;
  }

  /** Hears of each transition. */
  noteState(node: string, state: string): void {
    if (state !== "provisioning" && state !== "configuring") this.likelyToPrompt.delete(node);
    else {
      this.likelyToPrompt.add(node);
      this.draw([]);
    }
  }

  /** Leaves the terminal to others. */
  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.draw([]);
  }

  print(line: string): void {
    this.scrolled += `${line}\n`;
    if (!this.timer || this.isHidden) this.draw([]);
  }

  private draw(rows: readonly string[]): void {
    this.output.write((this.hasRows ? ERASE_ONWARD : "") + this.scrolled + underCursor(rows));
    this.scrolled = "";
    this.hasRows = rows.length > 0;
  }

  private rows(now: number): string[] {
    const { running, held, round } = this.tracker;
    const { cyan, dim } = this.style;
    const elapsed = (since: number): string => formatSeconds(Math.max(0, Math.floor((now - since) / 1000)));
    const room = Math.max(0, Math.min(MAXIMUM_ROWS, (this.output.stream.rows || 24) - 4));
    const spinner = cyan(SPINNER.charAt(Math.floor(now / FRAME_MILLISECONDS) % SPINNER.length));
    const rows = [...running]
      .slice(0, room)
      .map(
        ([node, { action, label, started }]) =>
          `${spinner} ${dim(elapsed(started).padStart(6))}  ${held.has(node) ? "waiting for the journal:" : doing(action)} ${plainLine(label)}`,
      );
    if (running.size > room) rows.push(dim(`  and ${running.size - room} more`));
    if (round && round.total > 0) rows.push(`${this.bar(round)}  ${dim(elapsed(round.started))}`);
    const planning = this.planCount.describe(now, QUIET_PLAN_MILLISECONDS);
    if (planning) rows.push(dim(planning));
    return rows.length > 0 ? ["", ...rows] : rows;
  }

  private bar({ done, failed, total }: NonNullable<StepTracker["round"]>): string {
    const { green, dim, red } = this.style;
    const finished = Math.min(done, total);
    const filled = Math.floor((finished / total) * BAR_COLUMNS);
    const failures = failed > 0 ? red(`, ${failed} failed`) : "";
    return `${green("█".repeat(filled))}${dim("░".repeat(BAR_COLUMNS - filled))} ${finished}/${total} done${failures}`;
  }
}
