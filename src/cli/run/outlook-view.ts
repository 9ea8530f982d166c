import { formatInstance } from "../../config/address-text.js";
import type { Outlook, OutlookReason } from "../../engine/looking/outlook.js";
import { groupBy } from "../../values/group-by.js";
import type { Context } from "../context.js";
import type { MessageStream } from "../message-stream.js";
import { resourceFields } from "../progress/step-messages.js";
import { counted, plainLine, type Style } from "../render/style.js";

const REASONS: Readonly<Record<OutlookReason, string>> = {
  harmless: "its provider's creates are harmless to repeat",
  repeatable: "a rule says that it is safe to repeat",
  name: "its unique name ties the object to it",
  tags: "its tags tie the object to it",
  parent: "a parent ties the object to it",
  no_way: "there is no way to look for the object",
  guess: "the only way to look is a guess by its name",
  offer_only: "its lookup rule only offers what it finds",
  untied: "no unique name, tags or parent would tie a found object to it",
  look_off: "looking is turned off",
  rule_failed: "its lookup rule cannot be used",
  deferred: "it is planned only in a later round",
  rule_unknown: "which lookup rule applies depends on a value that is not known yet",
  tags_unknown: "only tags could tie the object to it, and they are not known yet",
  parent_unknown: "only a parent could tie the object to it, if an argument turns out to be its id",
  name_unknown:
    "only its name could tie the object to it, if its ARN or URL ends in that, or the provider puts the time in it",
};

const HEADINGS = { person: "would need a person", unknown: "cannot be told yet", cairn: "would be settled by cairn" };

const reasonText = ({ reason, error }: Outlook): string => `${REASONS[reason]}${error ? ` (${error})` : ""}`;

function countsOf(outlooks: readonly Outlook[]): Record<Outlook["settledBy"], number> {
  const count = (who: Outlook["settledBy"]): number => outlooks.filter(({ settledBy }) => settledBy === who).length;
  return { cairn: count("cairn"), person: count("person"), unknown: count("unknown") };
}

function summaryOf(outlooks: readonly Outlook[]): string {
  if (outlooks.length === 0) return "The plan creates nothing.";
  const { cairn, person, unknown } = countsOf(outlooks);
  const open = unknown > 0 ? `, and ${unknown} ${HEADINGS.unknown}` : "";
  return `Of ${counted(outlooks.length, "create")}, cairn would settle ${cairn} alone after a kill, ${unknown > 0 ? "" : "and "}${person} ${HEADINGS.person}${open}.`;
}

function listLines(outlooks: readonly Outlook[], style: Style): string[] {
  const lists = (["person", "unknown"] as const).flatMap((who) => {
    const chosen = outlooks.filter(({ settledBy }) => settledBy === who);
    return [...groupBy(chosen, reasonText)].flatMap(([reason, all]) => [
      "",
      plainLine(`${all.length} ${HEADINGS[who]}, since ${reason}:`),
      ...all.map(({ address }) => `  ${style.bold(plainLine(formatInstance(address)))}`),
    ]);
  });
  const isHelpable = outlooks.some(({ settledBy, reason }) => settledBy === "person" && reason !== "look_off");
  const hint =
    "A lookup rule in a *.cairn.hcl file gives cairn a way to look, and a tag ties what it finds to the create.";
  return isHelpable ? [...lists, "", hint] : lists;
}

function sendOutlooks(messages: MessageStream, outlooks: readonly Outlook[]): void {
  for (const outlook of outlooks) {
    const { address, settledBy, reason, error } = outlook;
    const message = `${formatInstance(address)}: After a kill it ${HEADINGS[settledBy]}, since ${reasonText(outlook)}`;
    const recovery = { resource: resourceFields(address), settled_by: settledBy, reason, error };
    messages.send("planned_recovery", message, { recovery });
  }
  messages.send("recovery_summary", `Recovery: ${summaryOf(outlooks)}`, { recovery: countsOf(outlooks) });
}

/** What `plan -recovery` adds to a plan. */
export function showOutlooks({ messages, stdout, style }: Context, outlooks: readonly Outlook[]): void {
  if (messages) sendOutlooks(messages, outlooks);
  else stdout.line(["", `${style.bold("Recovery:")} ${summaryOf(outlooks)}`, ...listLines(outlooks, style)].join("\n"));
}
