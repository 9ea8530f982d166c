import { compareInstances } from "../../../config/address-text.js";
import type { Plan } from "../../../plan/plan.js";
import { unreadEvent } from "../../../records/unread.js";
import { objectKey } from "../../../state/object.js";
import { RememberedAnswers } from "../../connections/remembered-answers.js";
import type { Actors } from "../../walk/actors.js";
import type { CommandContext } from "../../walk/command-context.js";
import type { Draft } from "../draft.js";
import { HeldLog } from "./held-log.js";
import { readLate } from "./late-reads.js";
import { UnreadObjects } from "./unread-objects.js";

/** Each pass plans everything, so drift that keeps leading to more drift must not cost one for each object. */
const MOST_PASSES = 8;

/** What one pass of a minimal refresh adds to the planning of a round. */
export interface Pass {
  readonly unread: UnreadObjects;
  /** Hears of the draft before its walk begins. */
  onDraft(draft: Draft): void;
}

/**
 * Plans from the state, and then reads what that plan changes and needs. If each of those is as the state has it, the
 * plan stands. Otherwise it is made again from what was found, until it does. The last pass reads everything.
 */
export async function withMinimalRefresh<Round extends { readonly plan: Plan }>(
  context: CommandContext,
  actors: Actors,
  planPass: (context: CommandContext, pass: Pass) => Promise<Round>,
): Promise<Round> {
  const { log } = actors;
  const held = new HeldLog(log);
  const remembering = { ...context, answers: new RememberedAnswers() };
  const due = new Set<string>();
  const restoreActors = actors.checkpoint();
  for (let number = 1; ; number++) {
    const unread = new UnreadObjects((key) => number === MOST_PASSES || due.has(key));
    let lateReads: Promise<void> | undefined;
    const onDraft = (draft: Draft): void =>
      draft.walk.beforeEnd(() => {
        lateReads = readLate(draft, unread, held.failedNodes);
        return lateReads;
      });
    let round: Round;
    actors.log = held;
    try {
      round = await planPass(remembering, { unread, onDraft });
      // The walk itself takes no notice of what its endings throw.
      await lateReads;
      for (const key of unread.readLate) due.add(key);
      // A plan that was stopped cannot be applied, so it need not be right.
      if (unread.isRefuted && !(round.plan.errored && context.options.signal?.aborted)) {
        held.discard();
        restoreActors();
        continue;
      }
    } finally {
      actors.log = log;
      held.release((node) => unread.byKey.has(node));
    }
    const objects = [...unread.byKey.values()].map(({ stored }) => stored);
    const addresses = objects.sort((a, b) => compareInstances(a.address, b.address)).map(objectKey);
    log?.record(unreadEvent(addresses));
    return { ...round, plan: { ...round.plan, unread: addresses } };
  }
}
