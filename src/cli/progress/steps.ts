import type { NodeState, TransitionName } from "../../../machines/charts.js";
import type { ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import { isTransition, type RecordedEvent, type Transition } from "../../records/events.js";
import { isDeposedNode, parseNode } from "../../records/node-id.js";

/** Named as in Terraform's stream of messages. */
export type Activity = "refresh" | "apply" | "provision" | "ephemeral_op";

export interface RunningWork {
  readonly activity: Activity;
  readonly address: string;
  /** The address, with the key of a deposed object. */
  readonly label: string;
  /** Such as "create" or "open", or the type of a provisioner. */
  readonly action: string;
  readonly started: number;
  readonly id?: string;
}

/** Something that a user would want to hear of. */
export interface ProgressStep extends RunningWork {
  readonly stage: "start" | "progress" | "complete" | "errored";
  readonly seconds: number;
  /** The delete needed no call, because this container took the object along. */
  readonly container?: string;
  readonly inDoubt?: boolean;
}

/** In these states a write is done and its provisioners are not, so it still counts as running. */
const WRITING = new Set<NodeState>(["written", "provisioning"]);
const WITHOUT_CALL = new Set<TransitionName>(["UNCHANGED", "GONE", "FORGET"]);
const UNSUCCESSFUL = new Set<TransitionName>(["FAIL", "LOST"]);

export const stepOf = (work: RunningWork, stage: ProgressStep["stage"], time: number): ProgressStep => ({
  stage,
  seconds: Math.max(0, Math.round((time - work.started) / 1000)),
  ...work,
});

/** Reads the journal's events as pieces of work that start and end. */
export class StepTracker {
  /** By node, oldest first. */
  readonly running = new Map<string, RunningWork>();
  /** The nodes whose next call has not been sent, since its intent is not durable yet. */
  readonly held = new Set<string>();
  private readonly provisioning = new Map<string, RunningWork>();
  /** The operations of the round that is being applied. */
  round?: { readonly total: number; readonly started: number; done: number; failed: number };

  expect(changes: readonly ResourceChange[], now: number): void {
    const total = changes.filter(({ action }) => action !== "no-op").length + changes.filter(isReplacement).length;
    this.round = { total, started: now, done: 0, failed: 0 };
  }

  accept(event: RecordedEvent): ProgressStep[] {
    if (event.name === "round.finished") this.round = undefined;
    if (!isTransition(event)) return [];
    const steps = [...this.ended(event), ...this.begun(event)];
    for (const step of steps) this.count(step);
    const isSilentlyDone = WITHOUT_CALL.has(event.name) && steps.length === 0 && event.data.action !== "no-op";
    const isAdopted = event.name === "ADOPT" && event.from === "planned";
    if (this.round && (isSilentlyDone || isAdopted)) this.round.done++;
    return steps;
  }

  private count({ activity, stage }: ProgressStep): void {
    if (!this.round || activity !== "apply") return;
    if (stage === "complete") this.round.done++;
    if (stage === "errored") this.round.failed++;
  }

  private ended(event: Transition): ProgressStep[] {
    const { node, data } = event;
    // What fails after the write, with no provisioner running, is a postcondition: the write itself is complete.
    const isDone = event.from === "written" || data.refreshed;
    const stage = UNSUCCESSFUL.has(event.name) && !isDone ? "errored" : "complete";
    const steps: ProgressStep[] = [];
    const provisioner = this.provisioning.get(node);
    // Under `on_failure = continue` the provisioner has errors, and the node goes on.
    if (provisioner) steps.push(stepOf(provisioner, data.errors ? "errored" : stage, event.time));
    this.provisioning.delete(node);

    const work = this.running.get(node);
    if (!work) return steps;
    if (WRITING.has(event.to)) {
      this.running.set(node, { ...work, id: data.id ?? work.id });
      return steps;
    }
    this.running.delete(node);
    if (event.name === "SKIP" || (work.activity === "refresh" && stage === "errored")) return steps;
    const isGone = work.action === "delete" || data.drifted?.kind === "vanished";
    const id = isGone || stage === "errored" ? undefined : (data.id ?? work.id);
    return [...steps, { inDoubt: event.name === "LOST", ...stepOf(work, stage, event.time), id }];
  }

  private begun(event: Transition): ProgressStep[] {
    const { node, address, data } = event;
    const kind = kindOfWork(event);
    if (!kind) return [];
    const work = { address, label: labelOf(event), started: event.time, id: data.id, ...kind };
    const start = stepOf(work, "start", event.time);
    if (event.name === "UNCHANGED" || event.name === "PLANNED") return [start, { ...start, stage: "complete" }];
    if (event.name === "COVERED" || event.name === "RENEW") {
      const { container } = data;
      return [
        { ...start, container },
        { ...start, stage: "complete", id: undefined, container },
      ];
    }
    (work.activity === "provision" ? this.provisioning : this.running).set(node, work);
    return [start];
  }
}

const labelOf = ({ node, address }: Transition): string =>
  node !== address && isDeposedNode(parseNode(node)) ? node : address;

/** The work that a transition starts, if it starts any. */
function kindOfWork({ name, data }: Transition): Pick<RunningWork, "activity" | "action"> | undefined {
  switch (name) {
    case "PLAN":
      return data.id === undefined ? undefined : { activity: "refresh", action: "refresh" };
    // Only once an imported object has been read is it known whether its id may be shown.
    case "PLANNED":
      return data.imported ? { activity: "refresh", action: "refresh" } : undefined;
    // A change of sensitivity alone needs no call, but counts as an update.
    case "UNCHANGED":
      return data.action === "update" && data.id !== undefined ? { activity: "apply", action: "update" } : undefined;
    case "APPLY":
      return { activity: "apply", action: data.action };
    case "DESTROY":
    case "COVERED":
      return { activity: "apply", action: "delete" };
    case "READ":
      return { activity: "apply", action: "read" };
    case "PROVISION":
      return { activity: "provision", action: data.provisioner };
    case "OPEN":
    case "RENEW":
    case "CLOSE":
      return { activity: "ephemeral_op", action: name.toLowerCase() };
    case "LOAD":
    case "DEFER":
    case "NEXT_ROUND":
    case "WRITTEN":
    case "APPLIED":
    case "PROVISIONED":
    case "DESTROYED":
    case "GONE":
    case "FORGET":
    case "FAIL":
    case "SKIP":
    case "LOST":
    case "HOLD":
    case "RECALL":
    case "FOUND":
    case "ADOPT":
    case "RETRY":
    case "INVOKE":
    case "INVOKED":
    case "CONFIRM":
    case "OPENED":
    case "CLOSED":
    case "CONFIGURE":
    case "CONFIGURED":
    case "STOP":
      return undefined;
  }
}
