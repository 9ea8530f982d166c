import { fail } from "../syntax/diagnostic.js";
import { stringLiteral } from "../syntax/escapes.js";
import type { Range } from "../syntax/source.js";
import { compareKeys } from "../values/text.js";
import {
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  OPENTOFU_HOST,
  type ProviderAddress,
  type ProviderSource,
  type ResourceName,
  type Target,
  TERRAFORM_HOST,
  UNKNOWN_KEY,
} from "./address.js";
import { addressOf, readAddressText, refuseAddress, segmentsOf, targetOf } from "./address-parser.js";

export function formatKey(key: InstanceKey): string {
  if (key === undefined) return "";
  if (key === UNKNOWN_KEY) return "[*]";
  return `[${typeof key === "number" ? key : stringLiteral(key)}]`;
}

/** All objects of a module instance share its address, and each is formatted many times. */
const moduleTexts = new WeakMap<ModuleAddress, string>();

export function formatModule(module: ModuleAddress): string {
  if (module.length === 0) return "";
  let text = moduleTexts.get(module);
  if (text === undefined) {
    text = module.map(({ name, key }) => `module.${name}${formatKey(key)}`).join(".");
    moduleTexts.set(module, text);
  }
  return text;
}

export const formatResourceName = ({ mode, type, name }: ResourceName): string =>
  mode === "managed" ? `${type}.${name}` : `${mode}.${type}.${name}`;

/** A resource's type as its address has it: `aws_ami`, or `data.aws_ami`. */
export const typeNameOf = ({ mode, type }: Pick<ResourceName, "mode" | "type">): string =>
  mode === "managed" ? type : `${mode}.${type}`;

export function formatInstance(address: InstanceAddress): string {
  const local = formatResourceName(address) + formatKey(address.key);
  return address.module.length === 0 ? local : `${formatModule(address.module)}.${local}`;
}

export const modulePrefix = (path: readonly string[]): string => path.map((name) => `module.${name}.`).join("");

export const formatBlock = (modulePath: readonly string[], name: ResourceName): string =>
  modulePrefix(modulePath) + formatResourceName(name);

/** The address without any key. */
export const blockOf = (address: InstanceAddress): string =>
  modulePrefix(address.module.map(({ name }) => name)) + formatResourceName(address);

export const formatTarget = ({ module, resource }: Target): string =>
  resource ? formatInstance({ ...resource, module }) : formatModule(module);

export const formatProvider = ({ module, source, alias }: ProviderAddress): string =>
  `${modulePrefix(module)}provider["${source}"]${alias === undefined ? "" : `.${alias}`}`;

const KEY_ORDER = ["undefined", "number", "string", "symbol"];
const MODE_ORDER = ["data", "ephemeral", "managed", "action", "list"];

function compareInstanceKeys(a: InstanceKey, b: InstanceKey): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return compareKeys(a, b);
  return KEY_ORDER.indexOf(typeof a) - KEY_ORDER.indexOf(typeof b);
}

function compareModules(a: ModuleAddress, b: ModuleAddress): number {
  if (a.length !== b.length) return a.length - b.length;
  for (const [index, step] of a.entries()) {
    const other = b[index] ?? step;
    const order = compareKeys(step.name, other.name) || compareInstanceKeys(step.key, other.key);
    if (order !== 0) return order;
  }
  return 0;
}

/** The order in which Terraform lists objects: shallow modules first, and data sources before resources. */
export const compareInstances = (a: InstanceAddress, b: InstanceAddress): number =>
  compareModules(a.module, b.module) ||
  MODE_ORDER.indexOf(a.mode) - MODE_ORDER.indexOf(b.mode) ||
  compareKeys(a.type, b.type) ||
  compareKeys(a.name, b.name) ||
  compareInstanceKeys(a.key, b.key);

export const parseTarget = (text: string): Target => readAddressText(text, targetOf);

export const parseInstance = (text: string): InstanceAddress =>
  readAddressText(text, (traversal) => {
    const { module, resource } = targetOf(traversal);
    return resource ? { module, ...resource } : refuseAddress("It names a module, where a resource is needed.");
  });

/** The root module is the empty text. */
export function parseModule(text: string): ModuleAddress {
  if (text === "") return [];
  return readAddressText(text, (traversal) => {
    const { module, resource } = targetOf(traversal);
    return resource ? refuseAddress("It names a resource, where a module is needed.") : module;
  });
}

export const parseProvider = (text: string): ProviderAddress =>
  readAddressText(text, (traversal) => {
    const segments = segmentsOf(traversal);
    const index = segments.findIndex(({ name }, at) => at % 2 === 0 && name !== "module");
    const [provider, alias, extra] = index < 0 ? [] : segments.slice(index);
    if (provider?.name !== "provider" || typeof provider.key !== "string" || alias?.key !== undefined || extra) {
      refuseAddress('A provider configuration is written as provider["HOST/NAMESPACE/TYPE"], then any alias.');
    }
    const module = addressOf(segments.slice(0, index), traversal.range).module.map(({ name }) => name);
    const source = parseProviderSource(provider.key);
    return alias ? { module, source, alias: alias.name } : { module, source };
  });

const HOST = /^[\p{L}\p{N}][\p{L}\p{N}.-]*(?::\d{1,5})?$/u;

/** Whether text can be the type or the local name of a provider. A namespace may also have underscores inside. */
export const isProviderName = (text: string): boolean => /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u.test(text);

/** Reads `[[host/]namespace/]type`. */
export function parseProviderSource(text: string, range?: Range): ProviderSource {
  const [type = "", namespace = "hashicorp", host = TERRAFORM_HOST, extra] = text.toLowerCase().split("/").reverse();
  const refuse = (reason: string): never => fail("Invalid provider source", `${JSON.stringify(text)} ${reason}`, range);
  // The namespace "-" is what state from before Terraform 0.13 was upgraded to.
  if (
    extra !== undefined ||
    !HOST.test(host) ||
    !isProviderName(type) ||
    !(isProviderName(namespace.replace(/(?<=[^_-])_+(?=[^_-])/g, "")) || namespace === "-")
  ) {
    refuse('must be NAMESPACE/TYPE or HOST/NAMESPACE/TYPE in letters, digits and dashes, such as "hashicorp/aws".');
  }
  if (type.startsWith("terraform-"))
    refuse('has a type that starts with "terraform-". Leave out "terraform-provider-".');
  return `${host === OPENTOFU_HOST ? TERRAFORM_HOST : host.replace(/:443$/, "")}/${namespace}/${type}`;
}

/** A key that is not known yet may turn out to be any. */
const keysAgree = (wanted: InstanceKey, actual: InstanceKey): boolean => wanted === actual || actual === UNKNOWN_KEY;

/** Whether a target covers an instance. A missing key means "all instances" only on the target's last name. */
export function targetContains({ module, resource }: Target, address: InstanceAddress): boolean {
  const withinModule = module.every(({ name, key }, index) => {
    const step = address.module[index];
    const isOpen = key === undefined && !resource && index === module.length - 1;
    return step?.name === name && (isOpen || keysAgree(key, step.key));
  });
  if (!withinModule || !resource) return withinModule;
  return (
    module.length === address.module.length &&
    resource.mode === address.mode &&
    resource.type === address.type &&
    resource.name === address.name &&
    (resource.key === undefined || keysAgree(resource.key, address.key))
  );
}

/** Whether two objects lie in different instances of one module, where neither can depend on the other. */
export function areTwins({ module: first }: InstanceAddress, { module: second }: InstanceAddress): boolean {
  const isSameModule =
    first.length === second.length && first.every((step, depth) => step.name === second[depth]?.name);
  return isSameModule && first.some((step, depth) => step.key !== second[depth]?.key);
}
