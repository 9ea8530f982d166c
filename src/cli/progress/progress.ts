import type { Observable, Subscription } from "rxjs";
import type { JournalEvent } from "../../../journal/event.js";
import type { ResourceChange } from "../../plan/plan.js";
import { decodeEvent, isTransition } from "../../records/events.js";
import { describePace, isPaceEvent, type PaceEvent } from "../../records/pace-text.js";
import { logsToStandardError } from "../../system/log-settings.js";
import { heldCalls, heldEvents } from "../../system/waits.js";
import type { Context } from "../context.js";
import { plainLine } from "../render/style.js";
import { type ActionStep, ActionSteps, describeActionStep, sendActionStep } from "./action-steps.js";
import { LiveView } from "./live-view.js";
import { LookDecisions } from "./look-decisions.js";
import { describeDecision, describeLookWait, type LookWaitReason } from "./look-text.js";
import { PlanCount } from "./plan-count.js";
import { sendDecision, sendProvisionerOutput, sendStep } from "./step-messages.js";
import { describeHeld, describeStep } from "./step-text.js";
import { type ProgressStep, StepTracker, stepOf } from "./steps.js";
import { showStoreWaits } from "./store-waits.js";

const REMINDER_MILLISECONDS = 10_000;
const CHECK_MILLISECONDS = 1000;

/** Shows a run as it goes: as JSON messages, as plain lines, or with a live view at a terminal. */
export class Progress {
  /** What the next apply walk has to do, for the progress bar. */
  changes: readonly ResourceChange[] = [];
  private readonly tracker = new StepTracker();
  private readonly subscription: Subscription;
  private readonly live?: LiveView;
  private readonly reminders: NodeJS.Timeout;
  private readonly stopListening: readonly (() => void)[];
  private readonly planCount = new PlanCount();
  private readonly actions = new ActionSteps();
  private lastChecked = 0;
  private lastShown = 0;

  constructor(
    private readonly context: Context,
    events: Observable<JournalEvent>,
    mayRedraw: boolean,
  ) {
    // A wrapper may give its child a terminal, and still read the output line by line.
    const isForPeople = context.stdout.isTerminal && !context.messages && !context.program.isStandIn;
    if (mayRedraw && isForPeople && context.environment.TERM !== "dumb" && !logsToStandardError(context.environment)) {
      this.live = new LiveView(context.stdout, context.style, this.tracker, this.planCount);
    }
    this.reminders = setInterval(() => this.remind(Date.now()), CHECK_MILLISECONDS).unref();
    const decisions = new LookDecisions();
    this.subscription = events.subscribe((stored) => {
      const event = decodeEvent(stored);
      // A debugger may hold a plan for any time.
      if (mayRedraw) this.planCount.accept(event);
      if (event.name === "walk.started") this.live?.start();
      if (isTransition(event)) this.live?.noteState(event.node, event.to);
      if (event.name === "walk.started" && event.data.phase === "apply") this.tracker.expect(this.changes, event.time);
      for (const step of this.tracker.accept(event)) this.show(step);
      this.showAction(this.actions.accept(event));
      const decision = decisions.accept(event);
      if (decision && context.messages) sendDecision(context.messages, decision);
      else if (decision) this.note(describeDecision(decision));
      if (isPaceEvent(event)) this.showPace(event);
    });
    const { held } = this.tracker;
    this.stopListening = [
      heldCalls.subscribe(({ node, isHeld }) => (isHeld ? held.add(node) : held.delete(node))),
      heldEvents.subscribe((event) => {
        this.planCount.count(event);
        if (event.node && event.to) this.live?.noteState(event.node, event.to);
      }),
      showStoreWaits((line) => this.note(line)),
    ];
  }

  note(text: string): void {
    this.lastShown = Date.now();
    if (this.live) this.live.print(text);
    else this.context.say(text);
  }

  provisionerOutput(address: string, provisioner: string, line: string): void {
    if (this.context.messages) sendProvisionerOutput(this.context.messages, address, provisioner, line);
    else this.note(plainLine(`${address} (${provisioner}): ${line}`));
  }

  actionOutput(node: string, message: string): void {
    this.showAction(this.actions.progress(node, message));
  }

  lookWait(addresses: readonly string[], reason: LookWaitReason, milliseconds: number): void {
    const seconds = Math.ceil(milliseconds / 1000);
    const line = describeLookWait(addresses, reason, seconds);
    if (this.context.messages) this.context.messages.send("look_wait", line, { wait: { addresses, reason, seconds } });
    else this.note(line);
  }

  /** Clears the terminal for a plan or a question, until the next walk starts. */
  standAside(): void {
    this.planCount.end();
    this.live?.stop();
  }

  stop(): void {
    this.subscription.unsubscribe();
    for (const stop of this.stopListening) stop();
    clearInterval(this.reminders);
    this.live?.stop();
  }

  private get showsRunning(): boolean {
    return this.live !== undefined && !this.live.isHidden;
  }

  private remind(now: number): void {
    for (const [node, work] of this.tracker.running) {
      const due = now - ((now - work.started) % REMINDER_MILLISECONDS);
      const isNew = due > work.started && due > this.lastChecked;
      if (!isNew || this.showsRunning || work.activity === "refresh") continue;
      const step = stepOf(work, "progress", due);
      if (this.tracker.held.has(node)) this.note(describeHeld(step));
      else this.show(step);
    }
    this.lastChecked = now;
    if (!this.showsRunning && now - this.lastShown >= REMINDER_MILLISECONDS) this.remindOfPlan(now);
  }

  private remindOfPlan(now: number): void {
    const line = this.planCount.describe(now, REMINDER_MILLISECONDS);
    if (line === undefined) return;
    this.lastShown = now;
    if (this.context.messages) this.context.messages.send("log", line);
    else this.note(line);
  }

  private showAction(step: ActionStep | undefined): void {
    const { messages, style } = this.context;
    if (step && messages) sendActionStep(messages, step);
    else if (step) this.note(step.stage === "errored" ? style.red(describeActionStep(step)) : describeActionStep(step));
  }

  private showPace(event: PaceEvent): void {
    const line = describePace(event);
    const type = event.name.replace(".", "_");
    if (this.context.messages) this.context.messages.send(type, line, { parallelism: event.data });
    else this.note(plainLine(line));
  }

  private show(step: ProgressStep): void {
    const { messages, style } = this.context;
    if (messages) this.lastShown = Date.now();
    if (messages) sendStep(messages, step);
    else if (step.stage === "errored") this.note(style.red(describeStep(step)));
    else if (this.isWorthALine(step)) this.note(describeStep(step));
  }

  private isWorthALine({ activity, stage, container }: ProgressStep): boolean {
    if (activity === "refresh" || activity === "provision") return stage === "start";
    // The live view already lists what has started.
    return stage !== "start" || !(this.showsRunning || container);
  }
}
