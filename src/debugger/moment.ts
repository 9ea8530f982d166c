import type { InstanceAddress, ModuleAddress } from "../config/address.js";
import { formatInstance } from "../config/address-text.js";
import { moduleAt } from "../config/tree.js";
import type { Inspection, Inspector } from "../engine/checking/inspection.js";
import { evaluate } from "../eval/evaluate.js";
import type { Scope } from "../eval/scope.js";
import { withNames } from "../eval/scope.js";
import type { Viewing } from "../history/masking/masking.js";
import { type ChangeSides, withSecretsOf, withUnknownSecrets } from "../history/masking/secret-parts.js";
import type { RecordedRun } from "../history/recorded-run.js";
import type { RunModel } from "../history/run-model.js";
import { markedOutput, maskEcho } from "../plan/object-value.js";
import type { Action } from "../plan/plan.js";
import type { RecordedReads } from "../plan/rollback-terms.js";
import { formatNode, isObjectNode, parseNode } from "../records/node-id.js";
import { objectKey, type StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import { type Diagnostic, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Expression } from "../syntax/tree.js";
import { nullValue } from "../values/construct.js";
import type { Value } from "../values/value.js";
import { type Elements, elementsOf, withElements } from "./elements.js";
import { framesOf, type StackFrame } from "./frames.js";
import { needsProvider } from "./gaps.js";
import { markedScope } from "./marked-scope.js";
import { lineRange } from "./source-lines.js";
import { positionAt, type Stop } from "./stops.js";

export interface PausedChange extends ChangeSides {
  readonly action?: Action | "invoke";
}

/** A run as it is at one stop. Its values are whole, with a mark on each secret. */
export class DebugMoment {
  readonly frames: readonly [StackFrame, ...StackFrame[]];
  readonly model: RunModel;
  readonly state: State;
  private readonly recording: RecordedRun;
  private readonly inspector: Inspector;
  #inspection?: Promise<Inspection>;

  /** `present` is the state of a live run that stands at this stop. */
  constructor(
    readonly stop: Stop,
    private readonly setting: Viewing & {
      readonly recording: RecordedRun;
      readonly inspector: Inspector;
      readonly live?: object;
      readonly recordedReads?: readonly RecordedReads[];
    },
    present?: State,
  ) {
    const { recording, inspector } = setting;
    this.recording = recording;
    this.inspector = inspector;
    const [own, ...calls] = framesOf(inspector, stop);
    const shown = ({ source, ...frame }: StackFrame): StackFrame => ({
      ...frame,
      source: source && { range: source.range, extent: this.#shown(source.extent) },
    });
    this.frames = [shown(own), ...calls.map(shown)];
    this.model = recording.modelAt(positionAt(stop));
    this.state = present ?? recording.stateAt(positionAt(stop));
  }

  inspection(): Promise<Inspection> {
    this.#inspection ??= this.inspector.inspect({
      objects: this.state.objects.values(),
      lookUp: (address) => maskEcho({ after: this.#objectAt(address) }).after,
      planTime: this.model.planTime,
      pure: true,
      findings: this.stop.point?.findings,
      isUnknowable: this.setting.live ? undefined : needsProvider,
      recordedReads: this.setting.recordedReads,
    });
    return this.#inspection;
  }

  async evaluate(expression: Expression, frame: StackFrame = this.frames[0]): Promise<Value> {
    const inspection = await this.inspection();
    const { module: instance } = frame;
    const inModule = markedScope(frame.scopeIn(inspection), {
      instance,
      module: moduleAt(
        this.inspector.configuration.root,
        instance.map(({ name }) => name),
      )?.module,
      mark: (address, value) => this.#marked(address, value),
      keptOutput: (name) => this.#keptOutput(instance, name),
    });
    const scope = frame === this.frames[0] ? this.#withOwnNames(inModule) : inModule;
    return inspection.evaluate(() => evaluate(expression, scope));
  }

  /** At a failure inside `for` expressions: the keys and values that they were at. */
  elements(): Elements {
    return elementsOf(this.errors());
  }

  /** What the node is about to do, or last set out to do. Absent before it is planned, and where nothing changes. */
  change(): PausedChange | undefined {
    const { node, event, point } = this.stop;
    if (point?.change) {
      const { address, action, before, after } = point.change;
      const key = formatInstance(address);
      return maskEcho({ action, before: this.#marked(key, before), after: this.#marked(key, after) });
    }
    if (point?.invocation) {
      const after = point.invocation.configuration;
      return { action: "invoke", before: nullValue(after.type), after };
    }
    const source = event?.values?.after ? event : this.model.changeOf(node ?? "");
    const recorded = source && this.recording.history.masking.markChange(source);
    if (!recorded) return undefined;
    const id = parseNode(node ?? "");
    const stored = isObjectNode(id) ? this.state.objects.get(objectKey(id)) : undefined;
    const outcome = this.recording.outcomeOf(source);
    // The old secrets are filled in only if the new ones are known too. Alone they would look as if they were removed.
    const hasBoth = outcome ? outcome.attributes !== stored?.attributes : recorded.after.kind === "null";
    return {
      action: recorded.action,
      before: withSecretsOf(recorded.before, hasBoth ? this.#valueOf(stored) : undefined),
      after: withSecretsOf(recorded.after, this.#valueOf(outcome)),
    };
  }

  /** The end of a run has those that belong to no node, such as a test's assertions. */
  errors(): readonly Diagnostic[] {
    const { kind, point } = this.stop;
    if (point) return point.diagnostics ?? [];
    const { events, history } = this.recording;
    const event = kind === "end" ? events.findLast(({ name }) => name === "errors.noted") : this.stop.event;
    const errors = kind === "plan" ? undefined : event && history.masking.shownData(event, this.setting).errors;
    return (errors ?? []).map(({ summary, detail, file = "", line = 0, values }) => {
      const range = lineRange(this.inspector.configuration, file, line);
      return { ...error(summary, detail, range && this.#shown(range)), values };
    });
  }

  #shown(range: Range): Range {
    return { ...range, file: this.recording.hideIn(range.file, this.setting) };
  }

  /** A live run knows secrets that the journal has not heard of yet. */
  #marked(address: string, value: Value): Value {
    return this.inspector.secrets.mark(this.recording.mark(address, value));
  }

  #withOwnNames(scope: Scope): Scope {
    const object = this.state.objects.get(this.stop.node ?? "");
    // A deposed object shares its address with its successor.
    const deposed = object?.deposed ? this.#valueOf(object) : undefined;
    return withElements(withNames(scope, new Map(deposed && [["self", deposed]])), this.elements());
  }

  /** A recorded run keeps only the root's outputs, and the state has this run's value once it has applied that node. */
  #keptOutput(module: ModuleAddress, name: string): Value | undefined {
    const { point } = this.stop;
    if (point) return point.findings.root.find(module)?.outputs.get(name);
    const isApplied =
      module.length === 0 && this.model.stateOf(formatNode({ kind: "output", module, name })) === "applied";
    const stored = isApplied ? this.state.outputs.get(name) : undefined;
    return stored && markedOutput(stored);
  }

  /** What a reference to an object gives: while planning its planned value, and in an apply its stored one, once it has one. */
  #objectAt(address: InstanceAddress): Value | undefined {
    const key = formatInstance(address);
    const { node, point } = this.stop;
    const found = point?.findings.foundObject(address);
    const current = found ? this.#marked(key, found) : this.#valueOf(this.state.objects.get(key));
    if (current && (point || this.model.walk?.phase !== "plan")) return current;
    if (node === key && point?.change) return this.#marked(key, point.change.after);
    const isOwn = node === key && this.stop.kind === "write";
    const source = isOwn ? this.stop.event : this.model.changeOf(key);
    const planned = source && this.recording.history.masking.markChange(source)?.after;
    return planned && (planned.kind !== "null" || !current) ? withUnknownSecrets(planned) : current;
  }

  #valueOf(object: StoredObject | undefined): Value | undefined {
    return object && this.recording.markObject(object);
  }
}
