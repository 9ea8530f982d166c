import { formatInstance, parseInstance, parseTarget } from "../../config/address-text.js";
import { objectToJson } from "../../plan/json/state.js";
import type { Schemas } from "../../plan/object-value.js";
import { failMissing, instancesOf, isBlank, objectsUnder } from "../../state/edit-selection.js";
import { formatStateFile } from "../../state/file-writer.js";
import { type StoredObject, storedIdOf } from "../../state/object.js";
import { unmarkedSecretsIn } from "../../state/object-secrets.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import { parseJson, stringifyJson } from "../../values/json-text.js";
import { compareKeys } from "../../values/text.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { answerInJson } from "../json-answer.js";
import { type OpenedProject, projectFor } from "../project.js";
import { renderObject } from "../render/state.js";
import { plainLine } from "../render/style.js";

async function existingState(project: OpenedProject): Promise<State> {
  const state = await project.state();
  if (isBlank(state)) fail("There is no state yet", "Apply first, or name a state file with -state.");
  return state;
}

/** The objects under the addresses that were given, or all of them, that fit `-id`. */
async function chosenObjects(context: Context, args: Arguments): Promise<StoredObject[]> {
  const targets = args.operands.map((text) => parseTarget(text));
  const state = await existingState(await projectFor(context, args));
  const objects = (targets.length > 0 ? targets : [{ module: [] }]).flatMap((target, index) => {
    const found = objectsUnder(state, target);
    const named = args.operands[index];
    return found.length === 0 && named !== undefined ? failMissing(state, named) : found;
  });
  const id = args.text("id");
  return id ? objects.filter((object) => storedIdOf(object) === id) : objects;
}

export const list: CommandHandler = async (context, args) => {
  for (const address of instancesOf(await chosenObjects(context, args))) context.say(plainLine(address));
  return 0;
};

export const identities: CommandHandler = async (context, args) => {
  if (!args.enabled("json"))
    fail("Missing -json", 'Identities are printed only as JSON: "cairn state identities -json".');
  const entries = (await chosenObjects(context, args)).flatMap(({ address, deposed, identity }) =>
    identity && !deposed ? [[formatInstance(address), parseJson(identity.json)] as const] : [],
  );
  context.stdout.line(stringifyJson(new Map(entries.sort(([a], [b]) => compareKeys(a, b))), 2));
  return 0;
};

async function namedInstance(
  context: Context,
  args: Arguments,
): Promise<{ readonly state: State; readonly object: StoredObject; readonly schemas: Schemas }> {
  const address = formatInstance(parseInstance(args.operand(0)));
  const project = await projectFor(context, args);
  const state = await existingState(project);
  const object = state.objects.get(address) ?? failMissing(state, address);
  return { state, object, schemas: await project.schemas([object.provider.source]) };
}

export const showInstance: CommandHandler = async (context, args) => {
  if (args.enabled("json")) {
    return answerInJson(context, { resource: { provider_name: "", schema_version: 0 } }, async () => {
      const { object, schemas } = await namedInstance(context, args);
      return { members: { resource: objectToJson(object, schemas) } };
    });
  }
  const { state, object, schemas } = await namedInstance(context, args);
  context.stdout.line(renderObject(object, schemas, context.style, unmarkedSecretsIn(state)));
  return 0;
};

export const pull: CommandHandler = async (context, args) => {
  if (args.has("at")) return (await import("./state-history.js")).pullAt(context, args);
  const state = await (await projectFor(context, args)).state();
  if (!isBlank(state)) context.stdout.line(formatStateFile(state));
  return 0;
};
