import { type AnyActorRef, createActor } from "xstate";
import type { JournalEvent } from "../../../journal/event.js";
import { CHARTS, type ChartName } from "../../../machines/charts.js";
import { memoised } from "../../../machines/memoised.js";
import type { ObjectProgress } from "../../../machines/object.js";
import type { RunEventData, TransitionFields } from "../../records/event-data.js";
import { encodeData } from "../../records/events.js";
import type { Effect } from "../../state/state.js";
import type { RunLog } from "../../store/store.js";
import type { RunSecrets } from "../modules/run-secrets.js";

export interface Payload {
  readonly data?: Partial<TransitionFields>;
  readonly values?: Readonly<Record<string, string>>;
  readonly effects?: readonly Effect[];
}

function concealed({ data, values, effects }: Payload, secrets: RunSecrets): Payload {
  return {
    data: data?.errors ? { ...data, errors: data.errors.map((it) => secrets.maskMessage(it)) } : data,
    values:
      values && Object.fromEntries(Object.entries(values).map(([name, text]) => [name, secrets.markPacked(text)])),
    effects,
  };
}

/** A node's actor, and the only way to record a transition of it. */
export class NodeActor {
  state = "pending";
  readonly #events: string[] = [];
  #actor?: AnyActorRef;

  constructor(
    readonly node: string,
    readonly chart: ChartName,
    private readonly address: string,
    private readonly owner: Pick<Actors, "log" | "secrets">,
  ) {}

  get progress(): ObjectProgress {
    return this.#awake().getSnapshot().context;
  }

  can(event: string): boolean {
    return this.#awake().getSnapshot().can({ type: event });
  }

  send(event: string, payload: Payload = {}): void {
    const { secrets } = this.owner;
    const { data, values, effects } = secrets ? concealed(payload, secrets) : payload;
    const from = this.state;
    const chart = this.#events.length || this.chart === "object" ? undefined : this.chart;
    this.replay(event);
    const { node, address, state: to } = this;
    this.owner.log?.record(
      { name: event, node, address, from, to, data: encodeData(chart ? { ...data, chart } : data), values },
      effects,
    );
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
    this.state = String(after.value);
  }

  /** Drops the actor, which weighs far more than the events that rebuild it. */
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

/** The actors of a run. Without a log they record nothing. */
export class Actors {
  readonly #nodes = new Map<string, NodeActor>();
  log?: Pick<RunLog, "record">;
  /** What no recorded error may quote, and what a recorded change is to have marks on. */
  secrets?: RunSecrets;

  at(node: string, chart: ChartName, address = node): NodeActor {
    let actor = this.#nodes.get(node);
    if (!actor) {
      actor = new NodeActor(node, chart, address, this);
      this.#nodes.set(node, actor);
    }
    return actor;
  }

  find(node: string): NodeActor | undefined {
    return this.#nodes.get(node);
  }

  all(): Iterable<NodeActor> {
    return this.#nodes.values();
  }

  startRound(data: RunEventData["round.started"]): void {
    this.log?.record({ name: "round.started", data });
    this.#keepDeferred();
    for (const actor of this.#nodes.values()) actor.send("NEXT_ROUND");
  }

  startWalk(data: RunEventData["walk.started"], graph: () => string): void {
    this.log?.record({ name: "walk.started", data, values: { graph: graph() } });
    this.#keepOperations();
  }

  /** An object may be in doubt again and again, and each doubt has an actor of its own. */
  resumeWork(runs: readonly string[]): void {
    this.log?.record({ name: "work.resumed" }, [{ kind: "undertaking", undertaking: { runs, status: "open" } }]);
    this.#keepOperations();
  }

  /** Brings the actors past a recorded event, with no effects. It throws if the charts do not allow it. */
  replay({ name, node, address, data }: JournalEvent): NodeActor | undefined {
    if (name === "round.started") this.#keepDeferred();
    if (name === "walk.started" || name === "work.resumed") this.#keepOperations();
    if (node === undefined) return undefined;
    const actor = this.at(node, (data?.chart as ChartName | undefined) ?? "object", address);
    actor.replay(name);
    actor.rest();
    return actor;
  }

  #keepDeferred(): void {
    this.#keep((actor) => actor.state === "deferred" && outlivesWalk(actor));
  }

  #keepOperations(): void {
    this.#keep((actor) => outlivesWalk(actor) && !actor.node.endsWith(" (doubt)"));
  }

  #keep(wanted: (actor: NodeActor) => boolean): void {
    for (const [node, actor] of this.#nodes) if (!wanted(actor)) this.#nodes.delete(node);
  }
}

const outlivesWalk = ({ chart }: NodeActor): boolean => chart === "object" || chart === "data";
