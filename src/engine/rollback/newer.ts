import { blockOf, formatInstance, formatProvider } from "../../config/address-text.js";
import type { Configuration, DeclaredAt } from "../../config/module.js";
import { providerBlockAt } from "../../config/provider-resolution.js";
import { type Declaration, isResource } from "../../graph/declaration.js";
import { buildDeclarations } from "../../graph/declarations.js";
import { usedDirectly } from "../../graph/keep-set.js";
import { relocate } from "../../graph/moves.js";
import { removalOf } from "../../graph/removals.js";
import type { RollbackTerms } from "../../plan/rollback-terms.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import { placeOf, textOf } from "../../syntax/source.js";
import { guardOf } from "../resources/instance.js";
import type { Whereabouts } from "./whereabouts.js";

/** The objects that a newer configuration protects or lets go, by the addresses that they have after the moves back. */
export function guardsOf({ root }: Configuration, state: State, { moves }: Whereabouts): RollbackTerms["guarded"] {
  const declarations = buildDeclarations(root, new Map());
  const entries = [...state.objects.values(), ...state.doubts.values()];
  const addresses = new Map(entries.map(({ address }) => [formatInstance(address), address]));
  const { relocations } = relocate(root, [...addresses.values()]);
  const [forward, back] = [new Map(relocations.map(({ from, to }) => [formatInstance(from), to])), new Map(moves)];
  const guarded = [...addresses].flatMap(([key, stored]) => {
    const address = forward.get(key) ?? stored;
    const declaration = declarations.get(blockOf(address));
    const removal = declaration ? undefined : removalOf(root, address);
    const guard = isResource(declaration)
      ? guardOf(declaration.resource)?.concat(` at ${placeOf(declaration.resource.range)}`)
      : removal?.destroy === false && `a removed block with destroy = false at ${placeOf(removal.range)}`;
    return guard ? [[back.get(key) ?? key, guard] as const] : [];
  });
  return Object.fromEntries(guarded);
}

/** One configuration, and the withheld variables to which its run gave no value but the default. */
export interface ProviderInputs {
  readonly configuration: Configuration;
  readonly defaulted?: readonly string[];
}

function sourceOf(declaration: Declaration | undefined, { configuration, defaulted }: ProviderInputs): unknown {
  const plain = (declared?: DeclaredAt): string | undefined => declared && textOf(declared.extent).replace(/\s/g, "");
  if (declaration?.kind === "provider") return plain(providerBlockAt(configuration.root, declaration.address));
  if (declaration?.kind === "variable")
    return [plain(declaration.variable), defaulted?.includes(declaration.variable.name)];
  return declaration?.kind === "local" ? plain(declaration.local) : undefined;
}

/** The provider configurations in use whose blocks, or the named values that they read, differ between two applies. */
export function changedProviders(recorded: ProviderInputs, last: ProviderInputs, { objects }: State): string[] {
  const providers = new Map([...objects.values()].map(({ provider }) => [formatProvider(provider), provider]));
  const settingsIn = (inputs: ProviderInputs): string[] => {
    const declarations = buildDeclarations(inputs.configuration.root, new Map(), providers.values());
    return [...providers.keys()].map((id) =>
      JSON.stringify([...usedDirectly(declarations, [id])].map((it) => sourceOf(declarations.get(it), inputs))),
    );
  };
  const [then, now] = [settingsIn(recorded), settingsIn(last)];
  return [...providers.keys()].filter((_, index) => then[index] !== now[index]);
}

/** A recorded configuration that does not mark a secret shows it, in its outputs and in the record of the rollback. */
export function unmarkedSince({ root: recorded }: Configuration, { root: newer }: Configuration): Diagnostic[] {
  const lacking = (prefix: string, kind: "variables" | "outputs"): string[] =>
    [...newer.module[kind]].flatMap(([name, { sensitive }]) =>
      sensitive && recorded.module[kind].get(name)?.sensitive === false ? `${prefix}.${name}` : [],
    );
  const names = [...lacking("var", "variables"), ...lacking("output", "outputs")];
  const detail = `The recorded configuration does not mark ${names.join(", ")}. Its values are masked in this plan, and then shown and stored as they were in that run.`;
  return names.length > 0 ? [warning("Some values have become sensitive since", detail)] : [];
}
