// The parts that several of Terraform's JSON formats share. Those formats sort the keys of maps, and leave out most
// members that are empty.
import type { InstanceAddress, InstanceKey, ModuleAddress } from "../../config/address.js";
import { formatModule } from "../../config/address-text.js";
import { compareKeys } from "../../values/text.js";

export const unlessEmpty = <Item>(items: readonly Item[] | undefined): readonly Item[] | undefined =>
  items?.length ? items : undefined;

export function sortedMap<Member>(
  entries: Iterable<readonly [string, Member]>,
  convert: (member: Member, key: string) => unknown = (member) => member,
): Map<string, unknown> | undefined {
  const sorted = [...entries].sort(([a], [b]) => compareKeys(a, b));
  return sorted.length ? new Map(sorted.map(([key, member]) => [key, convert(member, key)])) : undefined;
}

export const keyToJson = (key: InstanceKey): string | number | undefined => (typeof key === "symbol" ? undefined : key);

interface ModuleEntry {
  readonly address: string;
  readonly resources: unknown[];
  readonly children: ModuleEntry[];
}

/** The `root_module` of a state or of planned values. A module's resources keep the order that they come in. */
export function moduleTreeToJson<Entry extends { readonly address: InstanceAddress }>(
  entries: readonly Entry[],
  convert: (entry: Entry) => unknown,
): unknown {
  const modules = new Map<string, ModuleEntry>();
  const moduleAt = (steps: ModuleAddress): ModuleEntry => {
    const address = formatModule(steps);
    let module = modules.get(address);
    if (!module) {
      module = { address, resources: [], children: [] };
      modules.set(address, module);
      if (steps.length > 0) moduleAt(steps.slice(0, -1)).children.push(module);
    }
    return module;
  };
  for (const entry of entries) moduleAt(entry.address.module).resources.push(convert(entry));
  return moduleToJson(moduleAt([]));
}

const moduleToJson = ({ address, resources, children }: ModuleEntry): unknown => ({
  resources: unlessEmpty(resources),
  address: address || undefined,
  child_modules: unlessEmpty(children.sort((a, b) => compareKeys(a.address, b.address)).map(moduleToJson)),
});
