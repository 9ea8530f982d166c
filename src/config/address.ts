/** Stands for the keys of a count or for_each that is not known yet. It is written `[*]`. */
export const UNKNOWN_KEY: unique symbol = Symbol("unknown key");

/** Undefined where the block has neither count nor for_each. */
export type InstanceKey = string | number | undefined | typeof UNKNOWN_KEY;

export interface ModuleStep {
  readonly name: string;
  readonly key?: InstanceKey;
}

/** A module instance. The root module is the empty list. */
export type ModuleAddress = readonly ModuleStep[];

/** An action is declared, repeated and given a provider as a resource is. Nothing can refer to it, and it has no object. */
export type ResourceMode = "managed" | "data" | "ephemeral" | "action" | "list";

export interface ResourceName {
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
}

export interface InstanceAddress extends ResourceName {
  readonly module: ModuleAddress;
  readonly key?: InstanceKey;
}

/** What `-target`, `moved` or `state mv` names: a module, or a resource in it. Any key may be left out. */
export interface Target {
  readonly module: ModuleAddress;
  readonly resource?: ResourceName & { readonly key?: InstanceKey };
}

/**
 * `host/namespace/type`, in lower case. The two public registries count as one, so in memory
 * their providers always have the host registry.terraform.io.
 */
export type ProviderSource = string;

export const TERRAFORM_HOST = "registry.terraform.io";
export const OPENTOFU_HOST = "registry.opentofu.org";

export const BUILT_IN_PROVIDER: ProviderSource = "terraform.io/builtin/terraform";

/** One configuration of a provider. Its module cannot have count or for_each, so the path needs no keys. */
export interface ProviderAddress {
  readonly module: readonly string[];
  readonly source: ProviderSource;
  readonly alias?: string;
}

/** Whether an address stands for instances whose keys are not known yet. */
export const hasUnknownKey = ({ module, key }: InstanceAddress): boolean =>
  key === UNKNOWN_KEY || module.some((step) => step.key === UNKNOWN_KEY);
