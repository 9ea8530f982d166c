import { credentialsOf } from "../config/credentials.js";
import { declaredSecrets, literalsIn } from "../config/secret-spans.js";
import { isTestFile } from "../config/tests/names.js";
import { callsIn, traversalsIn } from "../eval/references.js";
import type { Range, SourceFile } from "../syntax/source.js";
import type { Expression } from "../syntax/tree.js";
import { addToGroup } from "../values/group-by.js";
import { formatPath, type Path } from "../values/path.js";
import type { Span } from "../values/secret-texts.js";
import type { Declaration, Declarations } from "./declaration.js";
import { placesFedBy } from "./secret-flow.js";
import { inputsOf, isDeclaredSecret, partAt, sourceOf } from "./value-flow.js";

/** The places of a declaration's value that are secret for a reason that the configuration does not state. */
export type SecretPathsOf = (declaration: Declaration) => readonly Path[];

/** Where a configuration spells out its secrets: the literals that flow into a secret place through named values. */
export class SecretSource {
  /** The places that have been followed, by declaration. */
  readonly #followed = new Map<string, Map<string, Path>>();
  readonly #literals = new Map<string, Range[]>();

  constructor(
    private readonly declarations: Declarations,
    placesOf: SecretPathsOf,
  ) {
    const pending: (readonly [Declaration, Expression])[] = [];
    const follow = (declaration: Declaration, path: Path): void => {
      const followed = this.#followed.get(declaration.id) ?? new Map<string, Path>();
      if (followed.has(formatPath(path))) return;
      this.#followed.set(declaration.id, followed.set(formatPath(path), path));
      // A type holds the defaults of its optional members.
      const type = declaration.kind === "variable" && followed.size === 1 && declaration.variable.typeExpression;
      if (type && type.kind === "call")
        for (const range of literalsIn(type)) addToGroup(this.#literals, range.file.name, range);
      for (const input of inputsOf(declaration)) {
        const part = partAt(input, path);
        if (part) pending.push([declaration, part]);
      }
    };
    let fed: ReadonlyMap<string, readonly Path[]> | undefined;
    const holdsSecret = (declaration: Declaration): boolean => {
      fed ??= placesFedBy(
        declarations,
        [...declarations.values()].filter(isDeclaredSecret).map(({ id }) => id),
      );
      return fed.has(declaration.id) || placesOf(declaration).length > 0;
    };
    for (const declaration of declarations.values()) {
      for (const path of isDeclaredSecret(declaration) ? [[]] : placesOf(declaration)) follow(declaration, path);
      for (const call of inputsOf(declaration).flatMap(({ expression }) => callsIn(expression)))
        if (/^(core::)?sensitive$/.test(call.name)) pending.push([declaration, call]);
      if (declaration.kind === "resource")
        for (const { expression } of credentialsOf(declaration.resource)) pending.push([declaration, expression]);
      if (declaration.kind !== "resource" || !declaration.imports.length || !holdsSecret(declaration)) continue;
      // An import's id may be the very secret that the object holds.
      for (const { id, forEach } of declaration.imports) {
        const parts = id && forEach && traversalsIn(id).some(({ root }) => root === "each") ? [id, forEach] : [id];
        for (const part of parts) if (part) pending.push([declaration, part]);
      }
    }
    const seen = new Set<Expression>();
    for (const [declaration, expression] of pending) {
      if (seen.has(expression)) continue;
      seen.add(expression);
      for (const range of literalsIn(expression)) addToGroup(this.#literals, range.file.name, range);
      for (const traversal of traversalsIn(expression)) {
        const source = sourceOf(declarations, declaration, traversal);
        if (source?.kind === "each") pending.push(...source.parts.map((it) => [source.declaration, it] as const));
        else if (source && source.declaration.kind !== "resource") follow(source.declaration, source.path);
      }
    }
  }

  /** Whether some of a named value goes into a secret. */
  feedsSecret(id: string): boolean {
    return this.#followed.has(id);
  }

  /** The declarations of whose values some parts go into a secret, with the paths of those parts. */
  feeders(): (readonly [id: string, paths: readonly Path[]])[] {
    return Array.from(this.#followed, ([id, paths]) => [id, [...paths.values()]]);
  }

  /** The strings and numbers that are spelled out on the way into a secret. */
  literals(): Range[] {
    return [...this.#literals.values()].flat();
  }

  spansIn(file: SourceFile): Span[] {
    const folder = file.name.includes("/") ? file.name.replace(/\/[^/]*$/, "") : ".";
    // A variable's default may stand in another file of its module than the one that makes it sensitive: an override.
    const variables = [...this.#followed.keys()].flatMap((id) => {
      const declaration = this.declarations.get(id);
      if (declaration?.kind !== "variable") return [];
      const { module, variable } = declaration;
      return (isTestFile(file) ? !module.parent : module.module.directory === folder) ? variable.name : [];
    });
    return [...(this.#literals.get(file.name) ?? []), ...declaredSecrets(file, (name) => variables.includes(name))];
  }
}
