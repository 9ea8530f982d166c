import { formatInstance } from "../../config/address-text.js";
import { planToShow, publicWordsOf } from "../../engine/run/shown-plan.js";
import { type Schemas, schemaOf } from "../../plan/object-value.js";
import type {
  Action,
  DeferralReason,
  DeferredChange,
  OutputChange,
  Plan,
  PlanMode,
  ResourceChange,
} from "../../plan/plan.js";
import {
  countChanges,
  hasChanges,
  hasEffect,
  invocationSummary,
  leavesWork,
  shownDoubtsOf,
} from "../../plan/summary.js";
import type { BlockSchema } from "../../providers/schema.js";
import { BY_IDENTITY, type Doubt, objectKey } from "../../state/object.js";
import { mayNeedAnswer, type Prospect, prospectOf } from "../../state/prospect.js";
import { groupBy } from "../../values/group-by.js";
import { withMarks } from "../../values/marks.js";
import { type Path, stepKey } from "../../values/path.js";
import type { PublicWords } from "../../values/public-words.js";
import { compareKeys } from "../../values/text.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { changedPaths } from "../../values/walk.js";
import { CAIRN, type Program } from "../program.js";
import { changeLines, changeTitle, headingLines, joinLines, objectName, renderChange, symbolOf } from "./change.js";
import { diffContext, indent } from "./diff-context.js";
import { InvocationView } from "./invocation.js";
import { withoutNulls } from "./pairs.js";
import { type Style, sectionRule } from "./style.js";
import { firstUnreadLines, unreadSentence } from "./unread.js";
import { entryLines, nameOf, quoted } from "./value-difference.js";

/** Wrappers match the headings, the summary and the verdicts, so those are Terraform's. test/cli/wrappers.test.ts lists them. */
export function renderPlan(planned: Plan, schemas: Schemas, style: Style, program: Program = CAIRN): string {
  const publicWords = publicWordsOf(planned, schemas);
  const plan = planToShow(planned, publicWords);
  const invocations = new InvocationView(plan, schemas, style, publicWords);
  return [
    ...driftParagraphs(plan, schemas, style, publicWords, program),
    ...unreadParagraphs(plan, style),
    ...doubtParagraphs(shownDoubtsOf(plan), style),
    ...actionParagraphs(plan, schemas, style, publicWords, program, invocations),
    ...invocationParagraphs(invocations, program),
    ...deferralParagraphs(plan, style),
    ...summaryParagraphs(plan, style),
    ...outputParagraphs(plan.outputs, style),
    ...closingParagraphs(plan, style),
  ].join("\n");
}

export function renderChanges(planned: Plan, schemas: Schemas, style: Style): string {
  const publicWords = publicWordsOf(planned, schemas);
  return planToShow(planned, publicWords)
    .changes.map((change) => renderChange(change, schemaOf(change, schemas)?.block, style, publicWords))
    .join("\n");
}

export const driftTitle = (change: ResourceChange): string =>
  change.action === "no-op"
    ? changeTitle(change)
    : `${objectName(change)} has ${change.action === "delete" ? "been deleted" : "changed"}`;

export const renderDrift = (
  change: ResourceChange,
  block: BlockSchema | undefined,
  style: Style,
  publicWords: PublicWords,
): string =>
  joinLines([...headingLines(driftTitle(change), [], style), ...changeLines(change, block, style, publicWords)]);

function driftParagraphs(
  plan: Plan,
  schemas: Schemas,
  style: Style,
  publicWords: PublicWords,
  program: Program,
): string[] {
  const drift = driftToShow(plan);
  if (drift.length === 0) return [];
  const consequence =
    plan.settings.mode === "refresh-only" ? "a later plan may undo these" : "these may explain parts of this plan";
  return [
    `${style.bold(style.cyan("Note:"))} Objects have changed outside of ${program.title}\n`,
    ...drift.map((change) => renderDrift(change, schemaOf(change, schemas)?.block, style, publicWords)),
    `Unless you have made equivalent changes to your configuration, ${consequence}.\n`,
    sectionRule(style),
  ];
}

const DOUBTFUL_CALLS = {
  create: "its create",
  update: "its update",
  delete: "its delete",
  provision: "its provisioner",
  invoke: "it",
};

const PROSPECTS: Record<Prospect, string> = {
  read: "an apply reads the object first",
  repeat: "it is safe to repeat, so an apply that plans the same create needs no answer",
  look: "an apply looks for its object first, and may then have nothing to create",
  try: "an apply tries to settle it, and may need your answer",
  ask: "it waits for your answer",
};

export function renderDoubt(doubt: Doubt, style: Style): string {
  const notes = [`${DOUBTFUL_CALLS[doubt.action]} began at ${new Date(doubt.time).toISOString()} in run ${doubt.run}`];
  if (doubt.foundId !== undefined) {
    const sign = doubt.foundId === BY_IDENTITY ? "its identity" : `the id ${quoted(doubt.foundId)}`;
    notes.push(`an object with ${sign} exists, and may be the result`);
  }
  return joinLines(
    headingLines(
      `${doubt.occasion ? objectKey(doubt) : objectName(doubt)} is in doubt`,
      [...notes, PROSPECTS[prospectOf(doubt)]],
      style,
    ),
  );
}

function doubtParagraphs(doubts: readonly Doubt[], style: Style): string[] {
  if (doubts.length === 0) return [];
  const advice =
    'An apply holds back what it cannot settle until you answer with "cairn resolve".\n"cairn status" shows what is known of each.\n';
  return [
    `${style.bold(style.yellow("Note:"))} An earlier run ended before it learned the outcome of these calls:\n`,
    ...doubts.map((doubt) => renderDoubt(doubt, style)),
    ...(doubts.some(mayNeedAnswer) ? [advice] : []),
  ];
}

const LEGEND: readonly (readonly [Action, string])[] = [
  ["create", "create"],
  ["update", "update in place"],
  ["delete", "destroy"],
  ["delete-create", "destroy, then create a replacement"],
  ["create-delete", "create a replacement, then destroy"],
  ["create-forget", "create a replacement, then forget"],
  ["read", "read"],
  ["forget", "forget"],
];

function actionParagraphs(
  plan: Plan,
  schemas: Schemas,
  style: Style,
  publicWords: PublicWords,
  program: Program,
  invocations: InvocationView,
): string[] {
  if (!plan.changes.some(hasEffect)) return [];
  const changes = plan.changes.filter((change) => hasEffect(change) || change.action === "read");
  const actions = new Set(changes.map(({ action }) => action));
  const legend = LEGEND.filter(([action]) => actions.has(action)).map(
    ([action, meaning]) => `${symbolOf(action, style)} ${meaning}`,
  );
  const lead = plan.errored
    ? `${program.title} planned the following actions before it met an error:`
    : `${program.title} will perform the following actions:`;
  return [
    joinLines([lead, ...legend]),
    ...changes.flatMap((change) => [
      renderChange(change, schemaOf(change, schemas)?.block, style, publicWords),
      ...invocations.of(change),
    ]),
  ];
}

function invocationParagraphs(view: InvocationView, program: Program): string[] {
  if (view.standalone.length === 0) return [];
  return [`${program.title} will invoke the following action(s):\n`, ...view.standalone.map((it) => view.alone(it))];
}

const DEFERRALS: Record<DeferralReason, string> = {
  instance_count_unknown: "its count or for_each is not known yet",
  provider_config_unknown: "its provider's configuration is not known yet",
  resource_config_unknown: "planning it needs arguments that are not known yet",
  absent_prereq: "its provider needs something that does not exist yet",
  deferred_prereq: "it depends on something that is deferred",
};

export function renderDeferral({ reason, waitsFor, change }: DeferredChange, style: Style): string {
  const notes = [`because ${DEFERRALS[reason]}`, ...(waitsFor ? [`waits for ${waitsFor}`] : [])];
  return joinLines(headingLines(`${formatInstance(change.address)} is deferred`, notes, style));
}

function deferralParagraphs({ deferred, deferredInvocations = [] }: Plan, style: Style): string[] {
  if (deferred.length === 0) return [];
  return [
    "These can only be planned in a later round, once this one is applied:\n",
    ...deferred.map((deferral) => renderDeferral(deferral, style)),
    ...deferredInvocations.map((it) =>
      joinLines(headingLines(`${objectKey(it)} is deferred`, [`because ${DEFERRALS.deferred_prereq}`], style)),
    ),
  ];
}

function unreadParagraphs({ unread = [] }: Plan, style: Style): string[] {
  if (unread.length === 0) return [];
  const lead = `${style.bold(style.cyan("Note:"))} ${unreadSentence(unread)} Any drift there goes unseen:`;
  return [joinLines([lead, ...firstUnreadLines(unread)])];
}

function summaryParagraphs(plan: Plan, style: Style): string[] {
  if (!plan.changes.some(hasEffect) && !plan.invocations && !leavesWork(plan)) return [];
  const counts = countChanges(plan);
  const imports = counts.import ? `${counts.import} to import, ` : "";
  // Scripts match the first line whole, so what Terraform does not count has a line of its own.
  const others = [
    counts.move && `${counts.move} to move`,
    counts.forget && `${counts.forget} to forget`,
    counts.defer && `${counts.defer} deferred`,
  ].filter(Boolean);
  // Tools take three zeros for "no changes", which a plan that leaves work must not pass for.
  if (leavesWork(plan) && counts.add + counts.change + counts.remove === 0) {
    const doubts = plan.priorState.doubts.size;
    const work = [counts.import && `${counts.import} to import`, ...others, doubts && `${doubts} in doubt`];
    return [
      `${style.bold("Plan:")} ${work.filter(Boolean).join(", ")}, and nothing to add, change or destroy yet.${invocationSummary(plan)}\n`,
    ];
  }
  return [
    joinLines([
      `${style.bold("Plan:")} ${imports}${counts.add} to add, ${counts.change} to change, ${counts.remove} to destroy.${invocationSummary(plan)}`,
      ...(others.length > 0 ? [`${style.bold("Also:")} ${others.join(", ")}.`] : []),
    ]),
  ];
}

function outputParagraphs(outputs: readonly OutputChange[], style: Style): string[] {
  const changed = outputs.filter(({ action }) => action !== "no-op").sort((a, b) => compareKeys(a.name, b.name));
  return changed.length > 0 ? [joinLines(["Changes to Outputs:", ...outputChangeLines(changed, style)])] : [];
}

export function outputChangeLines(changed: readonly OutputChange[], style: Style): string[] {
  const width = changed.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const marked = (value: Value, sensitive: boolean): Value => withMarks(value, sensitive ? SENSITIVE : 0);
  const lines = changed.flatMap(({ name, before, after, beforeSensitive, afterSensitive }) => {
    const pair = withoutNulls({
      before: marked(before, beforeSensitive || (afterSensitive && after.kind === "null")),
      after: marked(after, afterSensitive),
    });
    return entryLines(pair, diffContext(style), {
      label: `${nameOf(name).padEnd(width)} = `,
      suffix: pair.before && !pair.after ? style.dim(" -> null") : "",
    });
  });
  return indent(lines, "  ");
}

const NOTHING_TO_DO: Record<PlanMode, string> = {
  normal: "Your infrastructure matches the configuration.",
  destroy: "No objects need to be destroyed.",
  "refresh-only": "Your infrastructure still matches the configuration.",
};

function closingParagraphs(plan: Plan, style: Style): string[] {
  if (plan.errored)
    return [`${style.bold(style.red("Planning failed."))} This plan is incomplete, and cannot be applied.\n`];
  // A tool that shows only a plan's summary also shows the lines that begin with "Warning:".
  const incomplete = `${style.bold(style.yellow("Warning:"))} This plan is incomplete, since`;
  if (plan.priorState.doubts.size > 0) return [`${incomplete} it cannot know what became of the calls in doubt.\n`];
  if (plan.deferred.length > 0) return [`${incomplete} what is deferred needs a later round.\n`];
  if (plan.changes.some(hasEffect) || plan.invocations) return [];
  if (hasChanges(plan))
    return ["You can apply this plan to record these values in the state, without changing any real infrastructure.\n"];
  const isPartial = plan.settings.targets.length + plan.settings.excludes.length > 0;
  return [
    joinLines([
      `${style.bold(style.green("No changes."))} ${NOTHING_TO_DO[plan.settings.mode]}`,
      ...(isPartial ? ["That holds only for the chosen objects."] : []),
      ...(plan.unread?.length ? ["That holds only if what was not read is as the state has it."] : []),
    ]),
  ];
}

/** The drift to show: all of it in a refresh-only plan, and otherwise only what may explain the plan's changes. */
export function driftToShow(plan: Plan): readonly ResourceChange[] {
  if (plan.settings.mode === "refresh-only") return plan.drift;
  if (plan.drift.length === 0 || !hasChanges(plan)) return [];
  const relevant = groupBy(plan.relevantAttributes, ({ address }) => formatInstance(address));
  return plan.drift.filter(({ address, action, before, after }) => {
    const paths = (relevant.get(formatInstance(address)) ?? []).map(({ path }) => path);
    if (action === "no-op" || paths.length === 0) return false;
    return changedPaths(before, after).some((changed) => paths.some((path) => overlap(changed, path)));
  });
}

const overlap = (a: Path, b: Path): boolean =>
  a.every((step, index) => {
    const other = b[index];
    return !other || stepKey(other) === stepKey(step);
  });
