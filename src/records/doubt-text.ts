// What a person is told of a doubt: what was asked, what happens next, and how to answer.
import { type Doubt, objectKey } from "../state/object.js";
import { isHarmless, prospectOf } from "../state/prospect.js";
import { shellWord } from "../system/shell-word.js";
import { isJsonObject, parseJson, stringifyJson } from "../values/json-text.js";
import { withWay } from "./look-text.js";

const SHOWN_ATTRIBUTES = 12;
const SHOWN_CHARACTERS = 70;
const NEXT_RUN = "The next resume or apply";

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

/** What was asked of the provider. Its arguments matter only to a person who may have to find the object. */
export function callLines(doubt: Doubt, withArguments: boolean): string[] {
  const when = `at ${new Date(doubt.time).toISOString().replace(/\.\d+/, "")}`;
  if (doubt.action === "provision") return [`A provisioner was started ${when}. Whether it finished is not known.`];
  if (doubt.action === "invoke") return [`The action was started ${when}. Whether it finished is not known.`];
  const asked = `The provider was asked to ${doubt.action} it ${when}, and no answer was recorded.`;
  if (doubt.action !== "create") return [asked];
  const attributes = withArguments ? plannedAttributes(doubt) : [];
  return [`${asked} It may or may not exist.${attributes.length > 0 ? " It was to have:" : ""}`, ...attributes];
}

function repeatSentence(doubt: Doubt): string {
  return isHarmless(doubt)
    ? "Its provider's creates are harmless to repeat, so the next resume or apply allows it again."
    : "It is safe to repeat, so a resume repeats it, and so does an apply that plans the same create. Any other run looks for its object.";
}

function lookSentence({ firstLook, secondLook }: Doubt): string {
  if (secondLook?.verdict === "absent")
    return `${NEXT_RUN} looks again, and allows the create again if there is still nothing.`;
  if (secondLook) return `${NEXT_RUN} looks again, and takes the object once it is ready.`;
  const seen = firstLook?.seen?.length;
  const earlier = seen
    ? ` It never takes the ${seen} ${seen === 1 ? "object" : "objects"} that it saw before the create.`
    : "";
  return `${NEXT_RUN} ${withWay("looks for it", firstLook?.way)}. It takes a new object that is tied to the create, allows the create again if there is none, and asks otherwise.${earlier}`;
}

function trySentence({ repeatable, firstLook, secondLook }: Doubt): string {
  if (repeatable) return "It is safe to repeat, so an apply that plans the same create needs no answer.";
  if (secondLook) return `${NEXT_RUN} looks again.`;
  const first = firstLook?.error
    ? `The look before the create failed (${firstLook.error})`
    : "No look was made before the create";
  return `${first}, so cairn takes no object by itself. ${NEXT_RUN} looks if it has a way, and offers what it finds.`;
}

/** What cairn will do by itself, unless that is to wait. */
export function prospectSentence(doubt: Doubt): string | undefined {
  switch (prospectOf(doubt)) {
    case "read":
      return "The next resume, apply or destroy reads the object, and finishes the job.";
    case "repeat":
      return repeatSentence(doubt);
    case "look":
      return lookSentence(doubt);
    case "try":
      return trySentence(doubt);
    case "ask":
      return undefined;
  }
}

/** The commands by which a person can settle a doubt. One about an update or a delete needs none. */
export function answersTo(doubt: Doubt): { readonly purpose: string; readonly text: string }[] {
  const address = shellWord(objectKey(doubt));
  const retry = `cairn resolve -retry ${address}`;
  if (doubt.action === "provision") return [{ purpose: "To let it run again:", text: retry }];
  if (doubt.action === "invoke") {
    return [
      { purpose: "If it has done its work:", text: `cairn resolve -ran ${address}` },
      { purpose: "To let it run again:", text: retry },
    ];
  }
  if (doubt.action !== "create") return [];
  const adopt = `cairn resolve -adopt=${shellWord(doubt.foundId ?? "ID")} ${address}`;
  return [
    { purpose: "If it exists and is yours:", text: adopt },
    { purpose: "If not, allow the create again:", text: retry },
  ];
}
