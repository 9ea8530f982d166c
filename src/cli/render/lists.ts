import { formatInstance } from "../../config/address-text.js";
import type { FinishedList, StartedList } from "../../engine/querying/results.js";
import { knownPart } from "../../plan/json/value.js";
import { keyedMembers } from "../../providers/shape.js";
import { stringifyJson } from "../../values/json-text.js";
import { formatPath } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { MessageStream } from "../message-stream.js";
import { plainLine } from "./style.js";

function partText(value: Value): string {
  if (value.kind === "null") return "<null>";
  return value.kind === "string" ? value.value : stringifyJson(knownPart(value));
}

const identityText = (identity: Value): string =>
  plainLine(
    keyedMembers(identity)
      .map(([name, part]) => `${name}=${partText(part)}`)
      .join(","),
  );

/** A line for each object, in Terraform's three columns. */
export function listLines({ address, objects }: FinishedList): string[] {
  const rows = objects.map(({ identity, displayName }) => [identityText(identity), plainLine(displayName)] as const);
  const width = rows.reduce((most, [identity]) => Math.max(most, identity.length), 0);
  const list = formatInstance(address);
  return rows.map(([identity, name]) => `${list}   ${identity.padEnd(width)}   ${name}`.trimEnd());
}

export function sendListStart(messages: MessageStream, { address, filter, secretPaths }: StartedList): void {
  const list = formatInstance(address);
  const paths = secretPaths.map((path) => `.${formatPath(path)}`).sort();
  messages.sendExact("list_start", `${list}: Starting query...`, {
    list_start: {
      address: list,
      resource_type: address.type,
      input_config: knownPart(filter) ?? undefined,
      sensitive_attribute_paths: paths.length > 0 ? paths : undefined,
    },
  });
}

export function sendList(messages: MessageStream, { address, objects }: FinishedList): void {
  const list = formatInstance(address);
  for (const { displayName, identity, identityVersion, object, generated } of objects) {
    messages.sendExact("list_resource_found", `${list}: Result found`, {
      list_resource_found: {
        address: list,
        display_name: displayName,
        identity: knownPart(identity),
        identity_version: identityVersion,
        resource_type: address.type,
        resource_object: object && knownPart(object),
        config: generated?.resource,
        import_config: generated?.import,
      },
    });
  }
  messages.send("list_complete", `${list}: List complete`, {
    list_complete: { address: list, resource_type: address.type, total: objects.length },
  });
}
