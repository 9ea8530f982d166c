import type { JournalEvent } from "../../journal/event.js";
import { changeIn } from "../audit/change.js";
import type { InstanceAddress } from "../config/address.js";
import { formatInstance } from "../config/address-text.js";
import type { Inspection, Inspector } from "../engine/checking/inspection.js";
import { evaluate } from "../eval/evaluate.js";
import type { Scope } from "../eval/scope.js";
import { withNames } from "../eval/scopes.js";
import { contentsId, prefixOf } from "../graph/declaration.js";
import { shownData } from "../history/history.js";
import type { Viewing } from "../history/masking/masking.js";
import { type Sides, withSecretsOf, withUnknownSecrets } from "../history/masking/secret-parts.js";
import { maskEcho } from "../plan/object-value.js";
import type { Action } from "../plan/plan.js";
import type { StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import { type Diagnostic, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Expression } from "../syntax/tree.js";
import type { Value } from "../values/value.js";
import { Board } from "./board.js";
import { framesOf, type StackFrame } from "./frames.js";
import { lineRange } from "./source-lines.js";
import type { Stop } from "./stop.js";
import type { Timeline } from "./timeline.js";

export interface Change extends Sides {
  readonly action?: Action;
}

/** A run as it is at one stop. Its values carry their secrets, with marks. */
export class Moment {
  readonly frames: readonly [StackFrame, ...StackFrame[]];
  readonly board: Board;
  readonly state: State;
  private readonly timeline: Timeline;
  private readonly inspector: Inspector;
  readonly #seen: readonly JournalEvent[];
  #inspection?: Promise<Inspection>;

  /** `present` is the state of a live run that stands at this stop. */
  constructor(
    readonly stop: Stop,
    private readonly setting: Viewing & { readonly timeline: Timeline; readonly inspector: Inspector },
    present?: State,
  ) {
    const { timeline, inspector } = setting;
    this.timeline = timeline;
    this.inspector = inspector;
    this.#seen = timeline.seenAt(stop);
    const [own, ...calls] = framesOf(inspector, stop);
    const shown = ({ source, ...frame }: StackFrame): StackFrame => ({
      ...frame,
      source: source && { range: source.range, extent: this.#shown(source.extent) },
    });
    this.frames = [shown(own), ...calls.map(shown)];
    this.board = new Board(timeline.history, this.#seen);
    this.state = present ?? timeline.stateAt(stop, this.#seen);
  }

  async evaluate(expression: Expression, frame: StackFrame = this.frames[0]): Promise<Value> {
    this.#inspection ??= this.inspector.inspect({
      objects: this.state.objects.values(),
      lookUp: (address) => maskEcho({ after: this.#objectAt(address) }).after,
      planTime: this.#planTime(),
      pure: true,
      findings: this.stop.point?.findings,
    });
    const inspection = await this.#inspection;
    const object = frame === this.frames[0] ? this.state.objects.get(this.stop.node ?? "") : undefined;
    // A deposed object shares its address with its successor.
    const deposed = object?.deposed ? this.#valueOf(object) : undefined;
    const scope = withNames(this.#marking(frame.scopeIn(inspection), frame), new Map(deposed && [["self", deposed]]));
    return inspection.evaluate(() => evaluate(expression, scope));
  }

  /** What the node is about to do, or last set out to do. Absent before it is planned, and where nothing changes. */
  change(): Change | undefined {
    const { node, event, point } = this.stop;
    if (point?.change) {
      const { address, action, before, after } = point.change;
      const key = formatInstance(address);
      return maskEcho({ action, before: this.#marked(key, before), after: this.#marked(key, after) });
    }
    const source = event?.values?.after ? event : this.board.changeOf(node ?? "");
    const recorded = source && changeIn(this.timeline.history, source);
    if (!recorded) return undefined;
    const stored = this.state.objects.get(node?.replace(/ \(old\)$/, "") ?? "");
    const outcome = this.timeline.outcomeOf(source);
    // Old secrets without the new ones would look as if they were removed.
    const hasBoth = outcome ? outcome.attributes !== stored?.attributes : recorded.after.kind === "null";
    return {
      action: recorded.action,
      before: withSecretsOf(recorded.before, hasBoth ? this.#valueOf(stored) : undefined),
      after: withSecretsOf(recorded.after, this.#valueOf(outcome)),
    };
  }

  errors(): readonly Diagnostic[] {
    const { event, point } = this.stop;
    if (point) return point.diagnostics ?? [];
    const errors =
      this.stop.kind === "plan" ? undefined : event && shownData(this.timeline.history, event, this.setting).errors;
    return (errors ?? []).map(({ summary, detail, file = "", line = 0 }) => {
      const range = lineRange(this.inspector.configuration, file, line);
      return error(summary, detail, range && this.#shown(range));
    });
  }

  #shown(range: Range): Range {
    return { ...range, file: this.timeline.hideIn(range.file, this.setting) };
  }

  /** A live run knows secrets that the journal has not heard of yet. */
  #marked(address: string, value: Value): Value {
    return this.inspector.secrets.mark(this.timeline.mark(address, value));
  }

  /** Named values are worked out from the configuration as it was, which lacks the marks that they have gained since. */
  #marking(scope: Scope, { module }: StackFrame): Scope {
    return {
      findFunction: (call) => scope.findFunction(call),
      resolve: (traversal) => {
        const {
          root,
          steps: [step],
        } = traversal;
        const found = scope.resolve(traversal);
        if (!["var", "local", "module", "each"].includes(root) || step?.kind !== "attribute") return found;
        const path = module.map(({ name }) => name);
        const id = root === "module" ? contentsId([...path, step.name]) : `${prefixOf(path)}${root}.${step.name}`;
        return { ...found, value: this.#marked(id, found.value) };
      },
    };
  }

  /** A plan shows later nodes what an object will be. An apply shows what it is, and the plan only until it exists. */
  #objectAt(address: InstanceAddress): Value | undefined {
    const key = formatInstance(address);
    const { node, point } = this.stop;
    const found = point?.findings.foundObject(address);
    const current = found ? this.#marked(key, found) : this.#valueOf(this.state.objects.get(key));
    if (current && (point || !this.board.isPlanning)) return current;
    if (node === key && point?.change) return this.#marked(key, point.change.after);
    const isOwn = node === key && this.stop.kind === "write";
    const source = isOwn ? this.stop.event : this.board.changeOf(key);
    const planned = source && changeIn(this.timeline.history, source)?.after;
    return planned && (planned.kind !== "null" || !current) ? withUnknownSecrets(planned) : current;
  }

  #valueOf(object: StoredObject | undefined): Value | undefined {
    return object && this.timeline.decode(object);
  }

  #planTime(): number | undefined {
    const event = this.#seen.findLast(({ name }) => name === "plan.approved" || name === "round.started");
    return event?.name === "plan.approved" ? Number(event.data?.time) : event?.time;
  }
}
