import type { BufferedOutput } from "../output.js";
import { plainLine, type Style } from "../render/style.js";
import { doing, formatSeconds } from "./step-text.js";
import type { StepTracker } from "./steps.js";

const FRAME_MILLISECONDS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MAXIMUM_ROWS = 12;
const BAR_COLUMNS = 30;
// With wrapping off, a line is one row whatever its width, so the view can always be erased exactly.
const [WRAP_OFF, WRAP_ON] = ["\u001b[?7l", "\u001b[?7h"];

/** The running nodes and a progress bar, redrawn below the lines that scroll by. */
export class LiveView {
  private scrolled = "";
  private rowsDrawn = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly output: BufferedOutput,
    private readonly style: Style,
    private readonly tracker: StepTracker,
  ) {}

  start(): void {
    this.timer ??= setInterval(() => this.draw(this.rows(Date.now())), FRAME_MILLISECONDS);
  }

  /** Leaves the terminal to others. */
  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.draw([]);
  }

  print(line: string): void {
    this.scrolled += `${line}\n`;
    if (!this.timer) this.draw([]);
  }

  private draw(rows: readonly string[]): void {
    const erase = this.rowsDrawn > 0 ? `\r\u001b[${this.rowsDrawn}A\u001b[J` : "";
    this.output.write(erase + this.scrolled + (rows.length > 0 ? `${WRAP_OFF}${rows.join("\n")}\n${WRAP_ON}` : ""));
    this.scrolled = "";
    this.rowsDrawn = rows.length;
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
