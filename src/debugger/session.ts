import { setImmediate } from "node:timers/promises";
import type { InstanceAddress } from "../config/address.js";
import type { OpenRun } from "../engine/api.js";
import type { Inspector } from "../engine/checking/inspection.js";
import { chosenModule } from "../engine/checking/module-choice.js";
import { callsIn } from "../eval/references.js";
import { forShowing } from "../history/masking/secret-parts.js";
import type { RecordedRun } from "../history/recorded-run.js";
import type { RecordedReads } from "../plan/rollback-terms.js";
import type { RecordedEvent } from "../records/events.js";
import { formatNode } from "../records/node-id.js";
import { type Diagnostic, diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { parseExpression } from "../syntax/parse.js";
import { parseTime } from "../system/time-text.js";
import { isWhollyKnown, type Value } from "../values/value.js";
import { type Breakpoint, Breakpoints } from "./breakpoints.js";
import { Conditions } from "./conditions.js";
import { moduleFrame, type StackFrame } from "./frames.js";
import { gapsIn, gapText, needsProvider } from "./gaps.js";
import type { LiveRun } from "./live-run.js";
import { DebugMoment } from "./moment.js";
import { namedValueAt, orderOf, type RecordedStops, type Stop } from "./stops.js";
import { type BreakpointSite, covers, siteAtAddress, siteAtLine } from "./targets.js";
import { ValueStops } from "./value-stops.js";

/** Both kinds of move end at a breakpoint, and "step" also ends at any write. */
export type MoveKind = "continue" | "step";

/** Where a move has ended, and why. */
export interface Arrival {
  readonly stop: Stop;
  readonly reason: "step" | "breakpoint" | "pause";
  readonly breakpoints?: readonly Breakpoint[];
  /** The errors in breakpoints' conditions. A condition with an error pauses the run as a true one does. */
  readonly problems?: readonly Diagnostic[];
}

export interface SessionSetting {
  readonly recording: RecordedRun;
  readonly stops: RecordedStops;
  readonly inspector: Inspector;
  /** The root module. */
  readonly directory: string;
  readonly showSensitive: boolean;
  /** The root variables that a recorded run did not keep. */
  readonly withheldVariables?: readonly string[];
  /** The digests of the files that a recorded run read. Without them, as after a mere plan, today's files are trusted. */
  readonly recordedReads?: readonly RecordedReads[];
  readonly live?: { readonly control: LiveRun<unknown>; readonly run: OpenRun; present: Stop };
}

/** A user interface for a session: the terminal or an editor. The session is over once it resolves. */
export type Frontend = (session: DebugSession) => Promise<void>;

const startsDestroy = (event: RecordedEvent): boolean =>
  event.name === "run.started" && event.data.operation === "destroy";

/** One run under the debugger, whichever frontend shows it. It takes one move at a time. */
export class DebugSession {
  readonly breakpoints = new Breakpoints();
  moment: DebugMoment;
  /** The module instance that the user has chosen to evaluate in, until the next move. */
  #chosenFrame?: StackFrame;
  readonly #conditions: Conditions;
  readonly #valueStops: ValueStops;
  #isPauseWanted = false;

  constructor(readonly setting: SessionSetting) {
    const { stops, inspector, live } = setting;
    this.moment = new DebugMoment(live?.present ?? stops.start, setting, live?.run.state);
    this.#conditions = new Conditions(inspector, (stop) => this.#momentAt(stop));
    this.#valueStops = new ValueStops(inspector, async (stop) => (await this.#momentAt(stop)).inspection());
    if (live) live.control.isWatched = (node) => this.breakpoints.watches(node);
  }

  /** Where expressions are evaluated, unless another frame is named. */
  get frame(): StackFrame {
    return this.#chosenFrame ?? this.moment.frames[0];
  }

  /** Evaluates in this module instance until the next move. The empty text is the root, and none the paused node again. */
  async chooseModule(address?: string): Promise<void> {
    const { configuration } = this.setting.inspector;
    this.#chosenFrame =
      address === undefined
        ? undefined
        : moduleFrame(chosenModule(address, configuration, await this.moment.inspection()));
  }

  /** Whether a live run has gone further than the session stands. */
  get isLookingBack(): boolean {
    return this.setting.live !== undefined && this.moment.stop !== this.setting.live.present;
  }

  /** The instances that the state has at this moment, and those at which the run is known to stop. */
  instances(): InstanceAddress[] {
    const holders = [...this.moment.state.objects.values(), ...this.setting.stops.all, this.moment.stop];
    return holders.flatMap(({ address }) => address ?? []);
  }

  siteAt(place: string | { readonly files: readonly [string, ...string[]]; readonly line: number }): BreakpointSite {
    const { inspector, stops, recording } = this.setting;
    const site =
      typeof place === "string"
        ? siteAtAddress(inspector.configuration, place, this.instances(), stops.stepKind)
        : siteAtLine(inspector.configuration, place.files, place.line, stops.stepKind);
    // Such a breakpoint would hold nothing, and every object would be deleted.
    if (site.values.length > 0 && recording.events.some(startsDestroy))
      fail(
        "A destroy does not pause at a variable, local or output",
        'It evaluates few of them. Break at a resource, and "print" the value there.',
      );
    return site;
  }

  /** Evaluates an expression at the current stop. Each part of the result that is to stay hidden is a marked null. */
  async evaluate(text: string, frame = this.frame): Promise<Value> {
    const expression = parseExpression({ name: "<expression>", text });
    const remote = this.setting.live ? undefined : callsIn(expression).find(needsProvider);
    if (remote)
      fail("A recorded session starts no provider", 'Call its function in "cairn console".', remote.nameRange);
    return forShowing(await this.moment.evaluate(expression, frame), this.setting.showSensitive);
  }

  /** A sentence for each thing that an expression's value in a recorded run rests on, and the journal does not hold. */
  gapRemarks(text: string, value: Value, frame = this.frame): string[] {
    const { live, inspector, recordedReads, withheldVariables = [] } = this.setting;
    if (live) return [];
    const expression = parseExpression({ name: "<expression>", text });
    return gapsIn(expression, frame.module, inspector.declarations, withheldVariables).flatMap((gap) => {
      if (gap.kind === "credential" || (gap.kind === "file" && recordedReads))
        return isWhollyKnown(value) ? [] : gapText(gap);
      return gapText(gap) + (gap.kind === "file" || gap.kind === "host" ? " This is what it gives today." : "");
    });
  }

  /** The variable, local or output that has just been evaluated, as an expression names it in its module. */
  get pausedValue(): string | undefined {
    const { stop } = this.moment;
    const id = stop.kind === "value" ? namedValueAt(stop) : undefined;
    return id && formatNode({ ...id, module: [] });
  }

  /** Moves on to the next stop that counts. It gives nothing if a live run ends first. */
  async forward(move: MoveKind): Promise<Arrival | undefined> {
    const { stops, live } = this.setting;
    const { stop } = this.moment;
    if (!live || this.isLookingBack) {
      const ahead = (await this.#recordedStops()).filter((it) => orderOf(it) > orderOf(stop));
      return this.#arrive(await this.#search(ahead, move, live?.present ?? stops.end));
    }
    // Whoever steps over the last write wants to see what it did.
    const holdsEnd = move === "step" && stop.kind !== "start";
    const arrival = await live.control.advance(stop, async (next): Promise<Arrival | undefined> => {
      if (next.kind !== "end") return this.#judge(next, move);
      return holdsEnd ? { stop: next, reason: "step" } : undefined;
    });
    if (!arrival) return undefined;
    live.present = arrival.stop;
    return this.#arrive(arrival);
  }

  /** Steps until a write lies outside the paused module instance. */
  async stepOut(): Promise<Arrival | undefined> {
    const [{ module }] = this.moment.frames;
    for (;;) {
      const arrival = await this.forward(module.length > 0 ? "step" : "continue");
      const address = arrival?.reason === "step" && arrival.stop.address;
      if (!address || !covers({ module }, address)) return arrival;
    }
  }

  /** Moves back to an earlier stop. This only reads the journal, and so undoes nothing. */
  async backward(move: MoveKind): Promise<Arrival> {
    const position = orderOf(this.moment.stop);
    const { stops, live } = this.setting;
    const behind = (await this.#recordedStops()).filter((stop) => orderOf(stop) < position);
    const start = live?.present.kind === "start" || !stops.start.event ? this.moment.stop : stops.start;
    return this.#arrive(await this.#search(behind.reverse(), move, start));
  }

  /** `moment` is a seq or a time within this run. */
  async goto(moment: string): Promise<Arrival> {
    await this.#catchUp();
    const { recording, stops } = this.setting;
    const { history } = recording;
    if (/^\d+$/.test(moment)) return this.#arrive({ stop: stops.after(Number(moment)), reason: "step" });
    // The journal's moment for a time may lie in another run, and never lies in a plan.
    const time = parseTime(moment, history.journal.clock.now());
    const stop = time === undefined ? stops.after(history.moment(moment)) : stops.atTime(time);
    return this.#arrive({ stop, reason: "step" });
  }

  /** Makes the move that is under way end at the next write. Answers false if that was asked for already. */
  requestPause(): boolean {
    const isNew = !this.#isPauseWanted;
    this.#isPauseWanted = true;
    return isNew;
  }

  /** Resolves once a live run has stopped, and has recorded the calls that were under way. */
  async quit(): Promise<void> {
    await Promise.allSettled([this.setting.live?.control.quit()]);
  }

  /** The failure at which a live run is held is in the journal already, and is no second stop. */
  async #recordedStops(): Promise<Stop[]> {
    const { stops, live } = this.setting;
    const failed = live?.present.kind === "failure" ? live.present.node : undefined;
    const steps = stops.all.filter(({ kind, node }) => kind !== "failure" || node !== failed);
    const watched = stops.values.filter(({ node = "" }) => this.breakpoints.watches(node));
    const values = await Promise.all(watched.map((stop) => this.#valueStops.of(stop)));
    return [...steps, ...values.flat()].sort((first, second) => orderOf(first) - orderOf(second));
  }

  async #search(stops: readonly Stop[], move: MoveKind, last: Stop): Promise<Arrival> {
    for (const stop of stops) {
      const arrival = await this.#judge(stop, move);
      if (arrival) return arrival;
    }
    return { stop: last, reason: "step" };
  }

  async #judge(stop: Stop, move: MoveKind): Promise<Arrival | undefined> {
    const breakpoints: Breakpoint[] = [];
    const problems: Diagnostic[] = [];
    for (const breakpoint of this.breakpoints.at(stop)) {
      const result = breakpoint.condition ? await this.#conditions.judge(breakpoint.condition, stop) : true;
      if (result) breakpoints.push(breakpoint);
      if (typeof result !== "boolean") problems.push(...result);
    }
    if (breakpoints.length > 0) return { stop, reason: "breakpoint", breakpoints, problems };
    if (stop.kind === "failure" || stop.kind === "value") return undefined;
    if (this.#isPauseWanted) return { stop, reason: "pause" };
    return move === "step" ? { stop, reason: "step" } : undefined;
  }

  async #arrive(arrival: Arrival): Promise<Arrival> {
    this.#isPauseWanted = false;
    this.#chosenFrame = undefined;
    this.moment = await this.#momentAt(arrival.stop);
    return arrival;
  }

  async #momentAt(stop: Stop): Promise<DebugMoment> {
    const { live } = this.setting;
    await this.#catchUp();
    // A search through many conditions must leave a turn for the request to pause.
    await setImmediate();
    return new DebugMoment(stop, this.setting, stop.event ? undefined : live?.run.state.copy());
  }

  /** Reads a live run's latest events. If the journal cannot be written, the run reports that, so the error is dropped here. */
  async #catchUp(): Promise<void> {
    const { stops, live } = this.setting;
    if (!live) return;
    await live.run.durable().catch(diagnosticsOf);
    stops.catchUp();
  }
}
