import { diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { parseExpression } from "../syntax/parse.js";
import type { Range } from "../syntax/source.js";
import type { Step, Traversal } from "../syntax/tree.js";
import { toSafeInteger } from "../values/number.js";
import type { Value } from "../values/value.js";
import type { ResourceMode, ResourceName, Target } from "./address.js";

/** One name of an address, and the key that follows it. */
export interface Segment<Key> {
  readonly name: string;
  readonly key?: Key;
}

interface Address<Key> {
  readonly module: readonly Segment<Key>[];
  readonly resource?: ResourceName & { readonly key?: Key };
}

const PREFIXES: ReadonlyMap<string, ResourceMode> = new Map([
  ["data", "data"],
  ["ephemeral", "ephemeral"],
  ["action", "action"],
  ["resource", "managed"],
]);

export function refuseAddress(reason: string, range?: Range): never {
  fail("Invalid address", reason, range);
}

/** Splits an address's segments into module calls and a resource. A key may be a constant or an expression. */
export function addressOf<Key>(segments: readonly Segment<Key>[], range: Range): Address<Key> {
  const module: Segment<Key>[] = [];
  let index = 0;
  for (; segments[index]?.name === "module"; index += 2) {
    const call = segments[index + 1];
    if (!call || segments[index]?.key !== undefined) refuseAddress("A module is written as module.NAME.", range);
    module.push(call);
  }
  const first = segments[index];
  if (!first) return { module };
  const mode = PREFIXES.get(first.name);
  const [type, name, extra] = segments.slice(mode ? index + 1 : index);
  if (!type || !name || first.key !== undefined || type.key !== undefined) {
    refuseAddress("A resource is written as TYPE.NAME or data.TYPE.NAME, with any key after the name.", range);
  }
  if (extra) refuseAddress(`An address ends with the resource's name or key. Remove ".${extra.name}".`, range);
  return { module, resource: { mode: mode ?? "managed", type: type.name, ...name } };
}

/** Adds static steps to the segments read so far. */
export function appendSteps<Key>(
  segments: Segment<Key>[],
  steps: readonly Step[],
  keyOf: (key: Value, range: Range) => Key,
): Segment<Key>[] {
  for (const step of steps) {
    if (step.kind === "attribute") segments.push({ name: step.name });
    else appendKey(segments, keyOf(step.key, step.range), step.range);
  }
  return segments;
}

export function appendKey<Key>(segments: Segment<Key>[], key: Key, range: Range): Segment<Key>[] {
  const last = segments.pop();
  if (!last || last.key !== undefined) refuseAddress("A name can be followed by only one key.", range);
  segments.push({ name: last.name, key });
  return segments;
}

function instanceKey(key: Value, range: Range): string | number {
  if (key.kind === "string") return key.value;
  const index = key.kind === "number" ? toSafeInteger(key.value) : undefined;
  return index ?? refuseAddress("A key is a whole number or a quoted string.", range);
}

export const segmentsOf = ({ root, steps }: Traversal): Segment<string | number>[] =>
  appendSteps([{ name: root }], steps, instanceKey);

export const targetOf = (traversal: Traversal): Target => addressOf(segmentsOf(traversal), traversal.range);

/** Reads an address that comes from a command line or a state file, where there is no place to point at. */
export function readAddressText<Result>(text: string, read: (traversal: Traversal) => Result): Result {
  try {
    const expression = parseExpression({ name: "address", text });
    if (expression.kind === "traversal") return read(expression);
    return refuseAddress(
      `Write one such as module.app.aws_instance.web["a"], in single quotes so that a shell keeps the double ones.`,
    );
  } catch (caught) {
    return refuseAddress(`${JSON.stringify(text)} is not a valid address. ${diagnosticsOf(caught)[0]?.detail}`);
  }
}
