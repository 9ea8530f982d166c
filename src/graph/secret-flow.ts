import { traversalsIn } from "../eval/references.js";
import type { Expression } from "../syntax/tree.js";
import { addToGroup } from "../values/group-by.js";
import { type Path, stepKey } from "../values/path.js";
import { callId, contentsId, type Declaration, type Declarations } from "./declaration.js";
import { type Input, inputsOf, membersWritten, pathWithin, sourceOf } from "./value-flow.js";

/** A recorded configuration may have a cycle, through which paths would grow for ever. */
const LONGEST_PATH = 8;

/** The declarations that may read each declaration. A module's variable reads what its call's `for_each` does. */
function readersIn(declarations: Declarations): Map<string, Declaration[]> {
  const readers = new Map<string, Declaration[]>();
  for (const reader of declarations.values()) {
    const call = reader.kind === "variable" ? declarations.get(callId(reader.module.path)) : undefined;
    for (const { id, kind } of [...reader.needs, ...(call?.needs ?? [])]) {
      if (kind === "value") addToGroup(readers, id, reader);
    }
  }
  return readers;
}

/** The `output` of a terraform_data is a copy of its `input`, and so it is in its `store`. */
function withEcho(declaration: Declaration, paths: readonly Path[]): readonly Path[] {
  if (declaration.kind !== "resource" || declaration.resource.type !== "terraform_data") return paths;
  const echoes = paths.flatMap(([first, ...rest]): Path[] => {
    if (first && stepKey(first) === "store") return [[first, { attribute: "output" }]];
    return first && stepKey(first) === "input" ? [[{ attribute: "output" }, ...rest]] : [];
  });
  return [...paths, ...echoes];
}

/** Follows the values of these declarations forwards. It gives each declaration that they reach, with the paths that they fill. */
export function placesFedBy(declarations: Declarations, ids: readonly string[]): Map<string, readonly Path[]> {
  const places = new Map<string, readonly Path[]>();
  const fedIn = (reader: Declaration, inputs: readonly Input[]): Path[] =>
    inputs.flatMap(({ path, expression }) =>
      fed(reader, expression).map((it) => [...path, ...it].slice(0, LONGEST_PATH)),
    );
  const fed = (reader: Declaration, expression: Expression): readonly Path[] => {
    const members = membersWritten(expression);
    if (members) return fedIn(reader, members);
    if (expression.kind === "call" && /^(core::)?nonsensitive$/.test(expression.name)) return [];
    if (expression.kind !== "traversal")
      return traversalsIn(expression).some((it) => fed(reader, it).length) ? [[]] : [];
    const source = sourceOf(declarations, reader, expression);
    if (source?.kind === "value")
      return (places.get(source.declaration.id) ?? [])
        .map((it) => pathWithin(it, source.path))
        .filter((it) => it !== undefined);
    const read = source?.parts.flatMap(traversalsIn).filter(({ root }) => root !== "each") ?? [];
    return source && read.some((it) => fed(source.declaration, it).length) ? [[]] : [];
  };
  const pending: string[] = [];
  const note = (declaration: Declaration, paths: readonly Path[]): void => {
    const { id, kind, module } = declaration;
    if (JSON.stringify(places.get(id) ?? []) === JSON.stringify(paths)) return;
    places.set(id, paths);
    pending.push(id);
    const contents = kind === "output" && module.parent && declarations.get(contentsId(module.path));
    if (contents) note(contents, [[]]);
  };
  for (const declaration of ids.flatMap((id) => declarations.get(id) ?? [])) note(declaration, [[]]);
  const readers = readersIn(declarations);
  for (const id of pending) {
    for (const reader of new Set(readers.get(id))) {
      if (!ids.includes(reader.id)) note(reader, withEcho(reader, fedIn(reader, inputsOf(reader))));
    }
  }
  return places;
}
