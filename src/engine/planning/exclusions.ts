import type { InstanceAddress, ModuleStep, Target } from "../../config/address.js";
import { formatInstance, formatResourceName, formatTarget, targetContains } from "../../config/address-text.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";
import type { Walk } from "../walk/walk.js";
import type { Draft } from "./draft.js";

/** Whether the walk has found the instance that a target names, or keys that are not known yet in its place. */
function isDeclared({ evaluator: { root } }: Walk, { module, resource }: Target): boolean {
  const holder = root.find(module);
  if (!holder || !resource || holder.unknownKeys) return holder !== undefined;
  const expansion = holder.resources.get(formatResourceName(resource))?.expansion;
  if (resource.key === undefined || expansion?.unknown) return true;
  return expansion?.repeats.some(({ key }) => key === resource.key) ?? false;
}

/** Whether a target would name this instance if it had other keys. */
function differsOnlyInKeys({ module, resource }: Target, address: InstanceAddress): boolean {
  const rekeyed = module.map(({ name }, depth): ModuleStep => ({ name, key: address.module[depth]?.key }));
  return targetContains({ module: rekeyed, resource: resource && { ...resource, key: undefined } }, address);
}

/** Refuses an exclusion whose key names no instance, while the plan changes an object that it may have meant. */
export function checkExcludedKeys({ walk, terms, changes }: Draft, stored: State): Diagnostic[] {
  const existing = [...stored.objects.values(), ...stored.doubts.values()].map(({ address }) => address);
  return terms.focus.excludes.flatMap((target) => {
    if (existing.some((address) => targetContains(target, address)) || isDeclared(walk, target)) return [];
    const exposed = [...changes.values()].find(
      ({ action, address }) => action !== "no-op" && action !== "read" && differsOnlyInKeys(target, address),
    );
    if (!exposed) return [];
    const detail = `No instance has that key, and the plan would change ${formatInstance(exposed.address)}. Correct it, or leave it out.`;
    return [error(`-exclude=${formatTarget(target)} names nothing`, detail)];
  });
}
