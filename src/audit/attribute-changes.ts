import type { Viewing } from "../history/masking/masking.js";
import { stringLiteral } from "../syntax/escapes.js";
import { isIdentifier } from "../syntax/identifier.js";
import { displayValue } from "../values/display.js";
import { identical } from "../values/identical.js";
import { isSecretAt, visiblePaths } from "../values/marks.js";
import { formatPath, type Path } from "../values/path.js";
import { MASK } from "../values/secret-texts.js";
import { isContainer, isMapping, SENSITIVE, type Value } from "../values/value.js";
import { changedPaths, membersWithSteps, valueAt } from "../values/walk.js";

/** One place where two values differ. A side is absent where nothing is there. */
export interface AttributeChange {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
}

/** A value on one line. */
export function valueText(value: Value, viewing: Viewing = {}): string {
  if (value.marks & SENSITIVE && !viewing.showSensitive && value.kind !== "unknown") return MASK;
  if (value.kind === "null") return "null";
  if (value.kind === "string") return stringLiteral(value.value);
  if (!isContainer(value)) return displayValue(value, viewing);
  if (!isMapping(value)) return `[${value.items.map((item) => valueText(item, viewing)).join(", ")}]`;
  const entries = [...value.entries]
    .filter(([, member]) => member.kind !== "null" || member.marks || value.kind === "map")
    .map(([key, member]) => `${isIdentifier(key) ? key : stringLiteral(key)} = ${valueText(member, viewing)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

const isPresent = (value: Value | undefined): value is Value => value !== undefined && value.kind !== "null";

/** The places where two values differ. An object that comes or goes differs in each attribute that it has. */
export function differingPaths(before: Value | undefined, after: Value | undefined, viewing: Viewing = {}): Path[] {
  const only = isPresent(before) ? (isPresent(after) ? undefined : before) : after;
  let paths: Path[] = [];
  if (only?.kind === "object") {
    paths = membersWithSteps(only).flatMap(([step, member]) => (isPresent(member) ? [[step]] : []));
  } else if (before && after) paths = identical(before, after) ? [] : changedPaths(before, after);
  else if (before || after) paths = [[]];
  return viewing.showSensitive ? paths : visiblePaths(paths, before, after);
}

/** Where either side is sensitive both are masked: a value that has just become a secret, or ceased to be, is one. */
export function changeAtPath(
  before: Value | undefined,
  after: Value | undefined,
  path: Path,
  viewing: Viewing = {},
): AttributeChange {
  const isMasked = !viewing.showSensitive && isSecretAt(path, before, after);
  const textOf = (side: Value | undefined): string | undefined => {
    const value = side && valueAt(side, path);
    if (!value || (value.kind === "null" && !(value.marks && isMasked))) return undefined;
    return isMasked && value.kind !== "unknown" ? MASK : valueText(value, viewing);
  };
  return { path: formatPath(path), before: textOf(before), after: textOf(after) };
}

export const attributeChanges = (
  before: Value | undefined,
  after: Value | undefined,
  viewing: Viewing = {},
): AttributeChange[] =>
  differingPaths(before, after, viewing).map((path) => changeAtPath(before, after, path, viewing));
