import { blockOf, formatInstance } from "../../config/address-text.js";
import { isResource } from "../../graph/declaration.js";
import { reachable } from "../../graph/digraph.js";
import type { Plan } from "../../plan/plan.js";
import type { Path } from "../../values/path.js";
import type { CommandContext } from "../walk/command-context.js";

/** The attributes of drifted objects that the changing blocks and outputs refer to. */
export function relevantAttributes(
  { declarations }: CommandContext,
  plan: Pick<Plan, "changes" | "outputs" | "drift">,
): Plan["relevantAttributes"] {
  if (!plan.drift.length) return [];
  const changing = [
    ...plan.changes.filter(({ action }) => action !== "no-op").map(({ address }) => blockOf(address)),
    ...plan.outputs.filter(({ action }) => action !== "no-op").map(({ name }) => `output.${name}`),
  ];
  const attributes = new Map<string, Set<string | undefined>>();
  reachable(changing, (id) => {
    const needs = declarations.get(id)?.needs.filter(({ kind }) => kind === "value") ?? [];
    for (const need of needs) attributes.set(need.id, (attributes.get(need.id) ?? new Set()).add(need.attribute));
    return needs.map((need) => need.id).filter((needed) => !isResource(declarations.get(needed)));
  });
  const drifted = new Map(plan.drift.map(({ address }) => [formatInstance(address), address]));
  return [...drifted.values()].flatMap((address) =>
    [...(attributes.get(blockOf(address)) ?? [])].map((attribute) => {
      const path: Path = attribute === undefined ? [] : [{ attribute }];
      return { address, path };
    }),
  );
}
