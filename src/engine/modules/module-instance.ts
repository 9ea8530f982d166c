import {
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  type ResourceName,
  UNKNOWN_KEY,
} from "../../config/address.js";
import { formatModule } from "../../config/address-text.js";
import type { ModuleNode } from "../../config/module.js";
import type { Declaration } from "../../graph/declaration.js";
import type { Value } from "../../values/value.js";
import { type Expansion, ONCE, type Repeat } from "./expansion.js";

/** A resource block or module call in one module instance. */
export interface ExpandedBlock {
  readonly expansion: Expansion;
  /** All its instances as one value. Made once, since each of N instances may index it. */
  value?: Value;
}

export interface ExpandedCall extends ExpandedBlock {
  readonly instances: ReadonlyMap<InstanceKey, ModuleInstance>;
}

/** The values of one instance of a module, as far as the walk has come. */
export class ModuleInstance {
  readonly variables = new Map<string, Value>();
  readonly locals = new Map<string, Value>();
  readonly outputs = new Map<string, Value>();
  readonly resources = new Map<string, ExpandedBlock>();
  readonly calls = new Map<string, ExpandedCall>();
  readonly address: ModuleAddress;
  /** What goes before the name of anything in it. */
  readonly prefix: string;
  /** For a placeholder, or an instance inside one: the call whose keys are unknown. */
  readonly unknownKeys?: Expansion;
  /** Only the state still has it, or one that it lies in. */
  readonly isFormer: boolean;
  /** Its call as a value, with no other instance in it. */
  alone?: Value;
  /** A test gives its outputs, and nothing in it is evaluated or has instances. */
  isOverridden = false;

  constructor(
    readonly node: ModuleNode,
    readonly parent?: ModuleInstance,
    readonly repeat: Repeat = ONCE,
    expansion?: Expansion,
  ) {
    this.address = parent ? [...parent.address, { name: node.call?.name ?? "", key: repeat.key }] : [];
    this.prefix = parent ? `${formatModule(this.address)}.` : "";
    this.isFormer = Boolean(parent?.isFormer || repeat.isFormer);
    this.unknownKeys = parent?.unknownKeys ?? (repeat.key === UNKNOWN_KEY ? expansion : undefined);
  }

  addressOf({ mode, type, name }: ResourceName, key: InstanceKey): InstanceAddress {
    return { module: this.address, mode, type, name, key };
  }

  addCall(child: ModuleNode, expansion: Expansion): Iterable<ModuleInstance> {
    const instances = new Map<InstanceKey, ModuleInstance>(
      expansion.repeats.map((repeat) => [repeat.key, new ModuleInstance(child, this, repeat, expansion)]),
    );
    this.calls.set(child.call?.name ?? "", { expansion, instances });
    return instances.values();
  }

  setOutput(name: string, value: Value): void {
    this.outputs.set(name, value);
    this.alone = undefined;
    const call = this.parent?.calls.get(this.node.call?.name ?? "");
    if (call) call.value = undefined;
  }

  /** The instance at an address below this one, or the placeholder or overridden one that stands for it. */
  find(address: ModuleAddress): ModuleInstance | undefined {
    let instance: ModuleInstance | undefined = this;
    for (const { name, key } of address) {
      if (instance?.isOverridden) break;
      const instances: ExpandedCall["instances"] | undefined = instance?.calls.get(name)?.instances;
      instance = instances?.get(key) ?? instances?.get(UNKNOWN_KEY);
    }
    return instance;
  }
}

/** Where a module instance keeps a declaration's value, if that is a named value. */
export function keptValueOf(
  declaration: Declaration,
): { name: string; table: "variables" | "locals" | "outputs" } | undefined {
  switch (declaration.kind) {
    case "variable":
      return { name: declaration.variable.name, table: "variables" };
    case "local":
      return { name: declaration.local.name, table: "locals" };
    case "output":
      return { name: declaration.output.name, table: "outputs" };
    case "resource":
    case "provider":
    case "validation":
    case "check":
    case "call":
    case "contents":
      return undefined;
  }
}
