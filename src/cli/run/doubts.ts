import type { DoubtAnswer } from "../../engine/recovery/doubts.js";
import { BY_IDENTITY, type Doubt, objectKey } from "../../state/object.js";
import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import { isJsonObject, parseJson, stringifyJson } from "../../values/json-text.js";
import type { Context } from "../context.js";
import { plainText } from "../render/style.js";

const SHOWN_ATTRIBUTES = 12;
const SHOWN_CHARACTERS = 70;

/** A word as it must be typed in a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Some planned attributes, names and tags first, to help the user find the object. Sensitive ones were recorded as
 * null.
 */
function plannedAttributes({ planned }: Doubt): string[] {
  const attributes = planned === undefined ? null : parseJson(planned);
  return Object.entries(isJsonObject(attributes) ? attributes : {})
    .map(([name, value]) => [name, stringifyJson(value)] as const)
    .filter(([, text]) => !["null", "[]", "{}", '""'].includes(text))
    .sort(([a], [b]) => Number(/name|tags/.test(b)) - Number(/name|tags/.test(a)))
    .slice(0, SHOWN_ATTRIBUTES)
    .map(
      ([name, text]) =>
        `  ${name} = ${text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text}`,
    );
}

/** Tells what was asked of the provider, and what is known of the outcome. */
function facts(doubt: Doubt): string[] {
  const when = `at ${new Date(doubt.time).toISOString().replace(/\.\d+/, "")}`;
  if (doubt.action === "provision") {
    return [`A provisioner was started ${when}. Whether it finished is not known.`];
  }
  const asked = `The provider was asked to ${doubt.action} it ${when}, and no answer was recorded.`;
  if (doubt.action !== "create") return [asked];
  const attributes = plannedAttributes(doubt);
  const sign = doubt.foundId === BY_IDENTITY ? "its identity" : `the id "${doubt.foundId}"`;
  return [
    `${asked} It may or may not exist.${attributes.length > 0 ? " It was to have:" : ""}`,
    ...attributes,
    ...(doubt.foundId ? ["", `An object with ${sign} fits, but it may be someone else's.`] : []),
  ];
}

function waysOut(doubt: Doubt): string[] {
  const address = shellWord(objectKey(doubt));
  const retry = `  cairn resolve -retry ${address}`;
  if (doubt.action === "provision") return ["To let it run again:", retry];
  if (doubt.action !== "create") return ["The next resume, apply or destroy reads the object, and finishes the job."];
  const adopt = `  cairn resolve -adopt=${shellWord(doubt.foundId ?? "ID")} ${address}`;
  return ["Look for it. If it exists and is yours:", adopt, "If not, allow the create again:", retry];
}

export const doubtWarning = (doubt: Doubt): Diagnostic => ({
  ...warning(`${objectKey(doubt)} is in doubt`, [...facts(doubt), "", ...waysOut(doubt)].join("\n")),
  address: objectKey(doubt),
});

export async function askAboutDoubt(context: Context, doubt: Doubt, signal?: AbortSignal): Promise<DoubtAnswer> {
  const adoptable = doubt.action === "create";
  const how = doubt.foundId === BY_IDENTITY ? "is the one that was found" : "has this import id";
  const choices = [
    ...(adoptable ? [`  adopt ${doubt.foundId ?? "ID"}: it exists, is yours, and ${how}`] : []),
    `  retry: ${adoptable ? "it does not exist, so create it" : "do it again"}`,
    "  wait: decide later, and do the rest now",
  ];
  context.stdout.line(`\n${context.style.bold(plainText(`${objectKey(doubt)} is in doubt.`))}`);
  context.stdout.line(plainText([...facts(doubt), "", ...choices, "\n"].join("\n")));
  for (;;) {
    const answer = (await context.input.ask("  Enter a choice [wait]: ", { signal }))?.trim() || "wait";
    if (answer === "wait" || answer === "retry") return answer;
    const id = answer === "adopt" ? doubt.foundId : /^adopt\s+(.+)$/.exec(answer)?.[1];
    if (adoptable && id) return { adopt: id };
  }
}
