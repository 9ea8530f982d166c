import type { InstanceAddress, ModuleAddress } from "../../config/address.js";
import { blockOf, formatModule } from "../../config/address-text.js";
import type { DoomedContainers } from "../../graph/containment.js";
import { holderOf } from "../../graph/declaration.js";
import type { Neighbours } from "../../graph/mirrors/mirrors.js";
import type { Focus } from "../../graph/targeting.js";
import { createsFirstUnder } from "../../graph/targeting.js";
import type { Invocation } from "../../plan/invocation.js";
import type { DeferralReason, DeferredChange, OutputChange, PlanSettings, ResourceChange } from "../../plan/plan.js";
import { deletesObject, isReplacement } from "../../plan/summary.js";
import type { TransitionData } from "../../records/event-data.js";
import { type BlockList, hasBlock, sameBlocks } from "../../state/block-lists.js";
import { type ObjectAddress, objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { addToGroup } from "../../values/group-by.js";
import type { GeneratedBlock } from "../generating/file.js";
import type { Outlook } from "../looking/outlook.js";
import { factsOf, forcingPaths } from "../resources/change-facts.js";
import { idOf, packChange } from "../resources/stored-values.js";
import type { NodeActor } from "../walk/actors.js";
import type { Walk } from "../walk/walk.js";
import { BlockMarks } from "./block-marks.js";
import { noDoomedContainers } from "./cascade-rules.js";
import { FormerRoutes } from "./former.js";
import type { UnreadObjects } from "./minimal/unread-objects.js";
import { changesEveryTime } from "./recurrence.js";

export interface Deferral {
  readonly reason: DeferralReason;
  readonly waitsFor: string;
}

export interface RoundTerms {
  readonly settings: PlanSettings;
  readonly focus: Focus;
  /** The instances that an earlier round of this apply wrote or read. They are not planned again. */
  readonly settled: ReadonlySet<string>;
  /** The old address of each instance that has moved, by its new one. */
  readonly movedFrom: ReadonlyMap<string, InstanceAddress>;
  /** What the objects may mirror, in the state that the round began with. */
  readonly neighbours: Neighbours;
  /** The round is to tell which of its creates would need a person after a kill. */
  readonly foreseesRecovery?: boolean;
  /** No round follows in which this one's writes would count as done: the next plan starts afresh. */
  readonly standsAlone?: boolean;
  /** For a pass of a minimal refresh. */
  readonly unread?: UnreadObjects;
}

/** A plan while it is being made. */
export class Draft {
  /** By `objectKey`. */
  readonly changes = new Map<string, ResourceChange>();
  readonly drift: ResourceChange[] = [];
  readonly deferred: DeferredChange[] = [];
  readonly outputs: OutputChange[] = [];
  readonly generated: GeneratedBlock[] = [];
  readonly invocations: Invocation[] = [];
  /** Those of them for which their provider lacks something that does not exist yet. */
  readonly premature = new Map<Invocation, Deferral>();
  /** By `objectKey`. Empty unless the terms ask for them. */
  readonly outlooks = new Map<string, Outlook>();
  /** The keys of the stored objects that this round leaves to a later one. */
  readonly waiting = new Set<string>();
  /** The contents of the modules from which the plan deletes a block that is no longer declared. */
  readonly shrinking = new Set<string>();
  /** The blocks of which the plan creates an object. */
  readonly creating: BlockMarks;
  readonly doomed: DoomedContainers;
  readonly former: FormerRoutes;
  readonly createsFirst: (block: string) => boolean;
  /** A trigger's change is made in one round, and an object that is deferred must still be replaced in a later one. */
  readonly triggered: Map<string, string>;
  /** The changes other than no-ops, by block and then by module instance. */
  readonly #pending = new Map<string, Map<string, ResourceChange[]>>();
  /** The keys of the objects by block and module instance, once any have been asked for. */
  #stored?: Map<string, Set<string>>;
  readonly #deferredBlocks: BlockMarks;
  readonly #storedDependencies = new Map<string, BlockList[]>();
  /** By block, since its instances mostly have the same dependencies. */
  readonly #lastMerged = new Map<string, { readonly dependencies: BlockList; readonly merged: BlockList }>();

  constructor(
    readonly walk: Walk,
    /** Becomes the plan's prior state. */
    readonly state: State,
    readonly terms: RoundTerms,
  ) {
    this.creating = new BlockMarks(walk.context.ancestry.isolation);
    this.#deferredBlocks = new BlockMarks(walk.context.ancestry.isolation);
    this.doomed = noDoomedContainers(walk);
    this.former = new FormerRoutes(walk, state, terms.settings.refresh, (block) => this.#isReplacedForOnce(block));
    this.createsFirst = createsFirstUnder(walk.context, terms.focus);
    this.triggered = new Map(terms.settings.triggered);
    for (const { address, dependencies } of [...state.objects.values(), ...state.doubts.values()]) {
      if (!dependencies.length) continue;
      const block = blockOf(address);
      const last = this.#storedDependencies.get(block)?.at(-1);
      if (!last || !sameBlocks(dependencies, last)) addToGroup(this.#storedDependencies, block, dependencies);
    }
  }

  get mayDefer(): boolean {
    return this.terms.settings.defer && this.terms.settings.mode === "normal";
  }

  plan(actor: NodeActor<"object" | "data">, change: ResourceChange, data?: TransitionData["PLANNED"]): void {
    const { address, action, reason } = change;
    this.changes.set(objectKey(change), change);
    if (change.importing) this.#noteStored(change);
    if (action !== "no-op") {
      const modules = this.#pending.get(blockOf(address)) ?? new Map<string, ResourceChange[]>();
      addToGroup(modules, formatModule(address.module), change);
      this.#pending.set(blockOf(address), modules);
    }
    if (action === "delete" && !this.walk.context.declarations.has(blockOf(address)))
      this.shrinking.add(holderOf(address));
    if (action === "create" || isReplacement(change)) this.creating.add(address);
    if (deletesObject(change)) this.doomed.add(change);
    actor.send("PLANNED", {
      data: {
        action,
        reason,
        forcedBy: forcingPaths(change),
        ...factsOf(change),
        id: change.importing && idOf(change.before, change.after),
        ...data,
      },
      values: action === "no-op" ? undefined : packChange(change),
    });
  }

  /** Runs the checks that a change must pass. One that fails them is kept, so that the failed plan shows it. */
  async vet(change: ResourceChange, checks: () => void | Promise<void>): Promise<void> {
    try {
      await checks();
    } catch (caught) {
      this.changes.set(objectKey(change), change);
      throw caught;
    }
  }

  defer(
    actor: NodeActor<"object" | "data" | "ephemeral">,
    change: ResourceChange,
    { reason, waitsFor }: Deferral,
  ): void {
    this.deferred.push({ reason, waitsFor, change });
    this.waiting.add(objectKey(change));
    if (change.action !== "delete") this.#deferredBlocks.add(change.address);
    actor.send("DEFER", { data: { deferral: reason, waitsFor } });
  }

  /** A block's pending changes, by module instance. */
  pendingIn(block: string): ReadonlyMap<string, readonly ResourceChange[]> | undefined {
    return this.#pending.get(block);
  }

  /** The keys of a block's current objects in one module instance. The block must be done there. */
  storedIn(block: string, module: string): readonly string[] {
    if (!this.#stored) {
      this.#stored = new Map();
      for (const object of this.state.objects.values()) this.#noteStored(object);
    }
    return [...(this.#stored.get(`${block} ${module}`) ?? [])].filter((key) => this.state.objects.has(key));
  }

  #noteStored({ address, deposed }: ObjectAddress): void {
    if (!this.#stored || deposed) return;
    const place = `${blockOf(address)} ${formatModule(address.module)}`;
    this.#stored.set(place, (this.#stored.get(place) ?? new Set()).add(objectKey({ address })));
  }

  /** A deferred block that this declaration depends on, as its reason to wait in one module instance, or in any. */
  prerequisiteOf(id: string, module?: ModuleAddress): Deferral | undefined {
    if (this.#deferredBlocks.isEmpty) return undefined;
    const waitsFor = this.walk.context.ancestry
      .resourcesAbove(id)
      .find((block) => this.#deferredBlocks.reaches(block, module));
    return waitsFor === undefined ? undefined : { reason: "deferred_prereq", waitsFor };
  }

  /** A block that this declaration depends on, and that has yet to be written or read. */
  pendingAbove(id: string): string | undefined {
    return this.walk.context.ancestry
      .resourcesAbove(id)
      .find((block) => this.#pending.has(block) || this.#deferredBlocks.reaches(block));
  }

  /** A step that is replaced in every run, such as a log-in, is no place that other objects lie in. */
  #isReplacedForOnce(block: string): boolean {
    const changes = [...(this.#pending.get(block)?.values() ?? [])].flat();
    return changes.some(isReplacement) && !changesEveryTime(this, block);
  }

  /** The stored dependencies and the configured ones, except any that the state has the other way round. */
  mergedDependencies({ address, dependencies }: StoredObject): BlockList {
    const block = blockOf(address);
    const configured = this.walk.context.ancestry.resourcesAbove(block);
    if (sameBlocks(dependencies, configured)) return configured;
    const last = this.#lastMerged.get(block);
    if (last && sameBlocks(dependencies, last.dependencies)) return last.merged;
    const isReversed = (other: string): boolean =>
      this.#storedDependencies.get(other)?.some((list) => hasBlock(list, block)) ?? false;
    const added = configured.filter((other) => !hasBlock(dependencies, other) && !isReversed(other));
    const merged = [...dependencies, ...added].sort();
    this.#lastMerged.set(block, { dependencies, merged });
    return merged;
  }
}
