import type { InstanceAddress } from "../../config/address.js";
import { blockOf, targetContains } from "../../config/address-text.js";
import type { Moved } from "../../config/module.js";
import { importedBlock, importsIn } from "../../config/placed-imports.js";
import { rootOf } from "../../config/tree.js";
import { asArgument } from "./links.js";
import { leaf, type Reason } from "./reason.js";
import type { RecordedScope } from "./recorded-scope.js";
import { sourceAt } from "./source.js";
import type { Comparison, EpisodeSubject } from "./subject.js";

/** The `moved` block that leads to an address, in whichever module around it that is written. */
function moveTo(root: RecordedScope | undefined, address: InstanceAddress): Moved | undefined {
  const { module } = address;
  return [...module.keys(), module.length]
    .flatMap((depth) => {
      const moves = root?.descendant(module.slice(0, depth))?.instance.node.module.moved ?? [];
      return moves.filter(({ to }) => targetContains(to, { ...address, module: module.slice(depth) }));
    })
    .at(-1);
}

function moveReason({ inquiry, episode, address, start }: EpisodeSubject, { now }: Comparison): Reason {
  const moved = moveTo(now, address);
  const what = episode.facts.action ? `it was also moved from ${episode.facts.movedFrom}, since ` : "";
  if (moved) return leaf(`${what}a moved block says so`, { source: sourceAt([moved.extent], [moved.extent]) });
  const isRollback = inquiry.history.run(start.run).rollsBackTo !== undefined;
  return leaf(what + (isRollback ? "it had this address then" : "count was added to its block or taken from it"));
}

function importReason({ episode, inquiry, address, start }: EpisodeSubject, { now }: Comparison): Reason {
  const block = now && importsIn(rootOf(now.instance.node)).find((it) => importedBlock(it) === blockOf(address));
  const what = episode.facts.action ? "it was also imported, since " : "";
  return block && inquiry.history.run(start.run).operation !== "import"
    ? leaf(`${what}an import block asked for it`, { source: sourceAt([asArgument(block.to.range)]) })
    : leaf('"cairn import" asked for it');
}

/** Moves and imports. */
export function findings(subject: EpisodeSubject): Reason[] {
  const { movedFrom, imported } = subject.episode.facts;
  const comparison = (): Comparison => subject.compare(subject.start, subject.agreement?.run);
  const reasons: Reason[] = [];
  if (movedFrom) reasons.push(moveReason(subject, comparison()));
  if (imported) reasons.push(importReason(subject, comparison()));
  return reasons;
}
