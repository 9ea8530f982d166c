import { type AnyActorRef, createActor } from "xstate";
import { CHARTS, type ChartName, type NodeState, type TransitionName } from "../../../machines/charts.js";
import { memoised } from "../../../machines/memoised.js";
import type { ObjectProgress } from "../../../machines/object.js";
import { outlivesRound, outlivesWalk } from "../../history/run-model.js";
import type {
  Drift,
  RecordedDiagnostic,
  RecordedGraph,
  RunEventData,
  TransitionData,
  TransitionFields,
} from "../../records/event-data.js";
import { type EventValues, encodeData, type RecordedEvent, runEvent } from "../../records/events.js";
import type { Effect } from "../../state/state.js";
import type { RunLog } from "../../store/store.js";
import { type Diagnostic, DiagnosticError } from "../../syntax/diagnostic.js";
import type { InvolvedValue } from "../../syntax/involved-value.js";
import { positionOf } from "../../syntax/source.js";
import type { RunSecrets } from "../modules/run-secrets.js";

/** What the journal records with a transition. The charts see none of it. */
export interface Payload<Data = Partial<TransitionFields>> {
  readonly data?: Data;
  readonly values?: Readonly<Record<string, string>>;
  readonly effects?: readonly Effect[];
}

/** What a failure has brought about, beside its errors. */
export type FailurePayload = Payload<Omit<TransitionData["FAIL"], "errors">>;

/** Errors that a transition of their node has recorded already. */
export class RecordedFailure extends DiagnosticError {}

const MOST_RECORDED_VALUES = 30;
const LONGEST_RECORDED_TEXT = 4000;

/** A long text is left out whole, since a secret that was cut in two could not be found to be masked or redacted. */
const recordableValue = ({ statement, packed, isExtra: _, ...rest }: InvolvedValue): InvolvedValue => ({
  ...rest,
  statement: statement.length > LONGEST_RECORDED_TEXT ? "is too long to keep" : statement,
  packed: packed !== undefined && packed.length <= LONGEST_RECORDED_TEXT ? packed : undefined,
});

/** A warning that comes with an error is left out, since a reader would take it for the cause. */
export function recordable(diagnostics: readonly Diagnostic[]): RecordedDiagnostic[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return (errors.length ? errors : diagnostics).map(({ summary, detail, range, values }) => ({
    summary,
    detail,
    file: range?.file.name,
    line: range && positionOf(range.file, range.start).line,
    values: values?.length ? values.slice(0, MOST_RECORDED_VALUES).map(recordableValue) : undefined,
  }));
}

function concealed({ data, values, effects }: Payload, secrets: RunSecrets): Payload {
  return {
    data: data?.errors ? { ...data, errors: data.errors.map((it) => secrets.maskRecorded(it)) } : data,
    values:
      values && Object.fromEntries(Object.entries(values).map(([name, text]) => [name, secrets.markPacked(text)])),
    effects,
  };
}

/** A node's actor, and the only way to record a transition of it. */
export class NodeActor<Chart extends ChartName = ChartName> {
  state = "pending" as NodeState<Chart>;
  /** The last action that a transition of this run has named. */
  action?: TransitionFields["action"];
  readonly #events: string[] = [];
  #actor?: AnyActorRef;
  #isRefreshed = false;

  constructor(
    readonly node: string,
    readonly chart: Chart,
    private readonly address: string,
    private readonly owner: Pick<Actors, "log" | "secrets" | "recordedErrors">,
  ) {}

  /** Only an object's actor has it. */
  get progress(): ObjectProgress {
    return this.#awake().getSnapshot().context;
  }

  get lastEvent(): string | undefined {
    return this.#events.at(-1);
  }

  can(event: TransitionName<Chart>): boolean {
    return this.#awake().getSnapshot().can({ type: event });
  }

  /** The object has been read, which no transition tells if its planning then fails. */
  noteRefresh(): void {
    this.#isRefreshed = true;
  }

  /** Takes a transition and records it. An event that the chart does not allow here is a bug, and throws. */
  send<Name extends TransitionName<Chart>>(event: Name, payload: Payload<TransitionData[Name]> = {}): void {
    const { secrets } = this.owner;
    const { data: given, values, effects }: Payload = secrets ? concealed(payload, secrets) : payload;
    const data = event === "FAIL" && this.#isRefreshed ? { ...given, refreshed: true } : given;
    this.#isRefreshed = false;
    const from = this.state;
    const chart = this.#events.length || this.chart === "object" ? undefined : this.chart;
    this.replay(event);
    this.action = data?.action ?? this.action;
    const { node, address, state: to } = this;
    for (const error of data?.errors ?? []) this.owner.recordedErrors.push(error);
    this.owner.log?.record(
      { name: event, node, address, from, to, data: encodeData(chart ? { ...data, chart } : data), values },
      effects,
    );
  }

  /** Records errors together with what else the failure has brought about, and ends the node's task with them. */
  fail(errors: readonly Diagnostic[], { data, effects }: FailurePayload = {}): never {
    (this as NodeActor).send("FAIL", { data: { ...data, errors: recordable(errors) }, effects });
    throw new RecordedFailure(errors);
  }

  /** Takes a transition that is already in the journal. */
  replay(event: string): void {
    const actor = this.#awake();
    const before = actor.getSnapshot();
    const isActive = before.status === "active";
    if (isActive) actor.send({ type: event });
    const after = actor.getSnapshot();
    // An event that changed nothing was either ignored, or leads back to the same state.
    const isAllowed = after !== before || (isActive && before.can({ type: event }));
    if (!isAllowed) throw new Error(`${this.node} cannot take ${event} while it is ${this.state}`);
    this.#events.push(event);
    this.state = after.value;
  }

  /** An actor in the same state, which the later events of this one leave as it is. */
  copy(): NodeActor<Chart> {
    const copy = new NodeActor(this.node, this.chart, this.address, this.owner);
    for (const event of this.#events) copy.replay(event);
    copy.action = this.action;
    return copy;
  }

  /** Drops the XState actor, which weighs far more than the events that rebuild it. */
  rest(): void {
    this.#actor = undefined;
  }

  #awake(): AnyActorRef {
    if (this.#actor) return this.#actor;
    const actor = createActor(memoised(CHARTS[this.chart])).start();
    for (const type of this.#events) actor.send({ type });
    this.#actor = actor;
    return actor;
  }
}

/**
 * The actors of a run. Without a log they record nothing.
 *
 * An operation's actor lasts for its round, from its plan to its outcome, and a deferred one goes on into the next.
 * Every other actor lasts for one walk.
 */
export class Actors {
  readonly #nodes = new Map<string, NodeActor>();
  log?: Pick<RunLog, "record">;
  /** What no recorded error may quote, and what a recorded change is to have marks on. */
  secrets?: RunSecrets;
  /** What the transitions of this run hold. */
  readonly recordedErrors: RecordedDiagnostic[] = [];

  /** The node's actor, which is made if it has none. */
  at<Chart extends ChartName>(node: string, chart: Chart, address = node): NodeActor<Chart> {
    let actor = this.#nodes.get(node);
    if (!actor) {
      actor = new NodeActor<ChartName>(node, chart, address, this);
      this.#nodes.set(node, actor);
    }
    return actor as NodeActor<Chart>;
  }

  find(node: string): NodeActor | undefined {
    return this.#nodes.get(node);
  }

  /** Gives a way back to the actors as they are now, for transitions that never reach the journal. */
  checkpoint(): () => void {
    const saved = [...this.#nodes.values()].map((actor) => actor.copy());
    const errors = this.recordedErrors.length;
    return () => {
      this.#nodes.clear();
      for (const actor of saved) this.#nodes.set(actor.node, actor.copy());
      this.recordedErrors.length = errors;
    };
  }

  startRound(data: RunEventData["round.started"]): void {
    this.log?.record(runEvent("round.started", data));
    this.#keep(outlivesRound);
    for (const actor of this.#nodes.values()) actor.send("NEXT_ROUND");
  }

  /** `values` are the object as the state has it and as it was read, packed. */
  noteDrift(address: string, drifted: Drift, values: EventValues<"drift.seen">): void {
    this.log?.record({ ...runEvent("drift.seen", { drifted }, values), address });
  }

  startWalk(data: RunEventData["walk.started"], graph: RecordedGraph): void {
    this.log?.record(runEvent("walk.started", data, { graph: JSON.stringify(graph) }));
    this.#keep(outlivesWalk);
  }

  resumeWork(runs: readonly string[]): void {
    this.log?.record({ name: "work.resumed" }, [{ kind: "undertaking", undertaking: { runs, status: "open" } }]);
    this.#keep(outlivesWalk);
  }

  /**
   * Records those errors of a run that no transition holds, since they were found outside any task. One that names an
   * operation which is still to be carried out fails that operation.
   */
  recordRemainingErrors(diagnostics: readonly Diagnostic[]): void {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (!errors.length) return;
    const masked = (error: RecordedDiagnostic): RecordedDiagnostic => this.secrets?.maskRecorded(error) ?? error;
    const textOf = ({ summary, detail }: RecordedDiagnostic): string => JSON.stringify([summary, detail]);
    const recorded = new Set(this.recordedErrors.map(masked).map(textOf));
    const ofTheRun: Diagnostic[] = [];
    for (const error of errors.filter((it) => !recorded.has(textOf(masked(it))))) {
      const actor = this.find(error.address ?? "");
      const isWaiting = actor?.state === "planned" || actor?.state === "deferred";
      if (isWaiting && actor.can("FAIL")) actor.send("FAIL", { data: { errors: recordable([error]) } });
      else ofTheRun.push(error);
    }
    if (ofTheRun.length) this.log?.record(runEvent("errors.noted", { errors: recordable(ofTheRun).map(masked) }));
  }

  /** Brings the actors past a recorded event, with no effects. It throws if the charts do not allow it. */
  replay({ name, node, address, data }: RecordedEvent): NodeActor | undefined {
    if (name === "round.started") this.#keep(outlivesRound);
    if (name === "walk.started" || name === "work.resumed") this.#keep(outlivesWalk);
    if (node === undefined) return undefined;
    const actor = this.at(node, data.chart ?? "object", address);
    actor.replay(name);
    actor.rest();
    return actor;
  }

  #keep(wanted: (actor: NodeActor) => boolean): void {
    for (const [node, actor] of this.#nodes) if (!wanted(actor)) this.#nodes.delete(node);
  }
}
