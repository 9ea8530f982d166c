import { type Declaration, type Declarations, isResource, type Need } from "./declaration.js";
import { reachable } from "./digraph.js";
import { rulesForDestroy } from "./variable-rules.js";

/**
 * The declarations that a destroy keeps: these providers, and whatever their configurations depend on.
 * No condition comes along, and a managed resource stands for its stored objects, so that it needs its
 * provider only if it is among the `refreshed` blocks.
 */
export function keepSet(
  declarations: Declarations,
  providers: Iterable<string>,
  refreshed: ReadonlySet<string> = new Set(),
): Declarations {
  const isKept = (declaration: Declaration, { id, kind }: Need): boolean => {
    const needed = declarations.get(id);
    if (isResource(declaration, "managed")) {
      return kind === "structure" && (needed?.kind === "call" || refreshed.has(declaration.id));
    }
    // A reference to a whole module reads its outputs, and needs nothing else that the module holds.
    if (declaration.kind === "contents") return needed?.kind === "output" || needed?.kind === "call";
    if (kind === "order") return isResource(needed, "managed") || isResource(needed, "ephemeral");
    return kind !== "condition" || declaration.kind === "validation";
  };
  const kept = new Map<string, Declaration>();
  reachable(providers, (id) => {
    const declaration = declarations.get(id);
    const needs = declaration?.needs.filter((need) => isKept(declaration, need)) ?? [];
    if (declaration) kept.set(id, { ...declaration, needs });
    return needs.map((need) => need.id);
  });
  return kept;
}

/** The keep-set, and the rules of its variables: a wrong value would send a provider's deletes to the wrong place. */
export function guardedKeepSet(
  declarations: Declarations,
  providers: Iterable<string>,
  refreshed?: ReadonlySet<string>,
): Declarations {
  const needed = [...keepSet(declarations, providers, refreshed).keys()];
  const guards = needed.flatMap((id) => rulesForDestroy(declarations, id) ?? []);
  const guarded = new Map([...declarations, ...guards.map((guard) => [guard.id, guard] as const)]);
  return keepSet(guarded, [...needed, ...guards.map(({ id }) => id)], refreshed);
}

/** What these declarations use directly: through named values, providers and ephemeral resources, but no stored object. */
export function usedDirectly(declarations: Declarations, ids: Iterable<string>): Set<string> {
  return reachable(ids, (id) => {
    const declaration = declarations.get(id);
    const isStored = isResource(declaration, "managed") || isResource(declaration, "data");
    return declaration && !isStored ? declaration.needs.map((need) => need.id) : [];
  });
}
