import {
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  type ModuleStep,
  type ProviderAddress,
  type ResourceMode,
  type ResourceName,
  UNKNOWN_KEY,
} from "../config/address.js";
import { blockOf, formatInstance, formatModule, formatProvider, formatResourceName } from "../config/address-text.js";
import { type CallSubject, type Occasion, objectKey } from "../state/object.js";
import { unescapeQuoted } from "../syntax/escapes.js";

/** A resource, data or ephemeral block. A module step without a key stands for all instances of that call. */
export interface BlockAddress extends ResourceName {
  readonly module: ModuleAddress;
}

/** A node that works on one object. */
export type ObjectNode =
  // An instance of a resource, data source or ephemeral resource, or a deposed object: `a.b[0] (deposed 1f)`.
  // An invocation of an action is one too: `action.c.d (after_create of a.b[0])`.
  | ({ readonly kind: "object" } & CallSubject)
  // The delete of a replacement that deletes first, or a data source that a destroy drops: `a.b[0] (old)`.
  | {
      readonly kind: "old";
      readonly address: InstanceAddress;
      readonly deposed?: undefined;
      readonly occasion?: undefined;
    }
  // The settling of a write whose outcome is not known: `a.b[0] (doubt)`.
  | ({ readonly kind: "doubt" } & CallSubject);

/** `var.a`, `var.a (validation)`, `local.a`, `output.a` or `check.a`. */
export interface NamedNode {
  readonly kind: NamedKind | "validation";
  readonly module: ModuleAddress;
  readonly name: string;
}

/**
 * Which node of a walk. Graphs and the journal hold it as text, which only this file writes and reads.
 * The text is stored and hashed, so it cannot change.
 */
export type NodeId =
  | ObjectNode
  // `a.b (expand)` works out a block's keys, `a.b (all)` is done once its instances are, and `a.b (close)` closes
  // an ephemeral block's instances. `a.b (actions)` is done once the actions that follow the block's writes are.
  | { readonly kind: "expand" | "all" | "close" | "actions"; readonly block: BlockAddress }
  | NamedNode
  // `module.a` works out a call's keys, and `module.a (all)` is done once all that the module holds is.
  | { readonly kind: "call" | "contents"; readonly module: ModuleAddress }
  // `provider["a/b/c"]` configures a provider, and `provider["a/b/c"] (close)` follows its last delete in a destroy.
  | { readonly kind: "provider" | "providerClose"; readonly provider: ProviderAddress }
  // The joins before and after a group of like operations: `a.b (deletes 3) start`.
  | {
      readonly kind: "group";
      readonly block: BlockAddress;
      readonly operation: GroupOperation;
      readonly index: number;
      readonly side: "start" | "end";
    }
  // The join between an apply's operations and the data sources of its checks: `(before checks)`.
  | { readonly kind: "beforeChecks" };

const KEYWORDS = { variable: "var", local: "local", output: "output", check: "check" } as const;
type NamedKind = keyof typeof KEYWORDS;

const GROUP_OPERATIONS = ["write", "read", "delete", "forget", "drop", "hold"] as const;
type GroupOperation = (typeof GROUP_OPERATIONS)[number];

const BEFORE_CHECKS = "(before checks)";
const DOUBT = " (doubt)";

const within = (module: ModuleAddress, local: string): string =>
  module.length === 0 ? local : `${formatModule(module)}.${local}`;

export function formatNode(id: NodeId): string {
  switch (id.kind) {
    case "object":
      return objectKey(id);
    case "old":
      return `${formatInstance(id.address)} (old)`;
    case "doubt":
      return objectKey(id) + DOUBT;
    case "expand":
    case "all":
    case "close":
    case "actions":
      return `${within(id.block.module, formatResourceName(id.block))} (${id.kind})`;
    case "variable":
    case "local":
    case "output":
    case "check":
      return within(id.module, `${KEYWORDS[id.kind]}.${id.name}`);
    case "validation":
      return `${within(id.module, `var.${id.name}`)} (validation)`;
    case "call":
      return formatModule(id.module);
    case "contents":
      return `${formatModule(id.module)} (all)`;
    case "provider":
      return formatProvider(id.provider);
    case "providerClose":
      return `${formatProvider(id.provider)} (close)`;
    case "group":
      return `${within(id.block.module, formatResourceName(id.block))} (${id.operation}s ${id.index}) ${id.side}`;
    case "beforeChecks":
      return BEFORE_CHECKS;
  }
}

// A key may hold any text, so the patterns read from the left and take each quoted key whole.
const KEY = String.raw`\[(\d+|\*|"(?:[^"\\]|\\.)*")\]`;
// Before any other role than "(all)", `module.a` is a resource whose type is "module".
const MODULE_STEP = new RegExp(String.raw`module\.([^.[ ]+)(?:${KEY})?(?:\.|(?= \(all\)$|$))`, "ys");
const PROVIDER = /^provider\["([^"]*)"\](?:\.([^ ]+))?( \(close\))?$/;
const ROLE = String.raw`\((old|doubt|expand|all|close|actions|validation)\)|\((\w+)s (\d+)\) (start|end)`;
const NAMED = new RegExp(
  String.raw`^(?:(data|ephemeral|action)\.)?([^.[]+)\.(.+?)(?:${KEY})?(?: \(deposed ([^)]+)\))?(?: (?:${ROLE}))?$`,
  "s",
);
const INVOCATION = new RegExp(String.raw`^action\.([^.[]+)\.([^.[ ]+)(?:${KEY})? \((\w+)(?: (\d+))? of (.+)\)$`, "s");
const NAMED_KINDS = new Map<string, NamedKind>(
  Object.entries(KEYWORDS).map(([kind, word]) => [word, kind as NamedKind]),
);

/** Whether a word is one that begins the name of a named value, as `var` does. */
export const isValueKeyword = (word: string): boolean => NAMED_KINDS.has(word);

function parseKey(text: string | undefined): InstanceKey {
  if (text === undefined) return undefined;
  if (text === "*") return UNKNOWN_KEY;
  if (!text.startsWith('"')) return Number(text);
  return unescapeQuoted(text.slice(1, -1), { file: { name: "node", text }, start: 1, end: text.length - 1 });
}

function splitModule(text: string): { module: ModuleAddress; rest: string } {
  const module: ModuleStep[] = [];
  let end = 0;
  MODULE_STEP.lastIndex = 0;
  for (let step = MODULE_STEP.exec(text); step; step = MODULE_STEP.exec(text)) {
    module.push({ name: step[1] ?? "", key: parseKey(step[2]) });
    end = MODULE_STEP.lastIndex;
  }
  return { module, rest: text.slice(end) };
}

function parseNamed(module: ModuleAddress, text: string) {
  const [, prefix, type, name, key, deposed, role, grouped, index, side] = NAMED.exec(text) ?? [];
  if (type === undefined || name === undefined) return undefined;
  const mode: ResourceMode = prefix === "data" || prefix === "ephemeral" || prefix === "action" ? prefix : "managed";
  const block = { module, mode, type, name };
  if (role === "validation") return { kind: role, module, name } as const;
  if (role === "expand" || role === "all" || role === "close" || role === "actions")
    return { kind: role, block } as const;
  if (side === "start" || side === "end") {
    const operation = GROUP_OPERATIONS.find((known) => known === grouped);
    return operation && ({ kind: "group", block, operation, index: Number(index), side } as const);
  }
  const address: InstanceAddress = { module, mode, type, name, key: parseKey(key) };
  if (role === "old") return { kind: role, address } as const;
  if (role === "doubt") return { kind: role, address, deposed } as const;
  const kind = prefix || key || deposed ? undefined : NAMED_KINDS.get(type);
  return kind ? { kind, module, name } : ({ kind: "object", address, deposed } as const);
}

function parseInvocation(module: ModuleAddress, text: string): ObjectNode | undefined {
  const [, type = "", name = "", key, event, ordinal, caller] = INVOCATION.exec(withoutDoubt(text)) ?? [];
  const object = caller === undefined ? undefined : tryParseNode(caller);
  if (object?.kind !== "object") return undefined;
  const occasion: Occasion = {
    event: event as Occasion["event"],
    caller: { address: object.address, deposed: object.deposed },
    ordinal: ordinal === undefined ? undefined : Number(ordinal),
  };
  const address: InstanceAddress = { module, mode: "action", type, name, key: parseKey(key) };
  return { kind: isDoubtNode(text) ? "doubt" : "object", address, occasion };
}

function parseText(text: string) {
  if (text === BEFORE_CHECKS) return { kind: "beforeChecks" } as const;
  const { module, rest } = splitModule(text);
  if (rest === "") return { kind: "call", module } as const;
  if (rest === " (all)") return { kind: "contents", module } as const;
  const [, source, alias, close] = PROVIDER.exec(rest) ?? [];
  if (source !== undefined) {
    const provider = { module: module.map(({ name }) => name), source, alias };
    return { kind: close ? "providerClose" : "provider", provider } as const;
  }
  return (rest.startsWith("action.") ? parseInvocation(module, rest) : undefined) ?? parseNamed(module, rest);
}

// The parsers' return types are inferred, so that this line fails to compile until they read every kind of node back.
"object" as NodeId["kind"] satisfies NonNullable<ReturnType<typeof parseText>>["kind"];

/** For text that may name a node, or be a phrase such as "its configuration". */
export const tryParseNode: (text: string) => NodeId | undefined = parseText;

/** Reads what `formatNode` wrote. An object's key in the state is the text of its node, so this reads that too. */
export function parseNode(text: string): NodeId {
  const id = tryParseNode(text);
  if (!id) throw new Error(`${text} is not the name of a node`);
  return id;
}

export const isObjectNode = (id: NodeId): id is ObjectNode =>
  id.kind === "object" || id.kind === "old" || id.kind === "doubt";

/** Whether a node works on a deposed object. */
export const isDeposedNode = (id: NodeId): boolean => isObjectNode(id) && id.deposed !== undefined;

/** The address by which a user knows what a node works on. */
export function addressOfNode(id: NodeId): string {
  if (isObjectNode(id)) return formatInstance(id.address);
  if ("block" in id) return formatInstance(id.block);
  if ("provider" in id) return formatProvider(id.provider);
  if (id.kind === "validation") return formatNode({ ...id, kind: "variable" });
  return id.kind === "contents" ? formatModule(id.module) : formatNode(id);
}

/** The same as `parseNode(text).kind === "doubt"`, for loops over every node or event of a run. */
export const isDoubtNode = (text: string): boolean => text.endsWith(DOUBT);

/** The node of the object that a doubt is about. Any other node stays as it is. */
export const withoutDoubt = (text: string): string => (isDoubtNode(text) ? text.slice(0, -DOUBT.length) : text);

/** The module of a path of calls, for all of its instances at once. */
export const moduleOfPath = (path: readonly string[]): ModuleAddress => path.map((name) => ({ name }));

const withoutKeys = (module: ModuleAddress): ModuleAddress => module.map(({ name }) => ({ name }));

/** The block that an instance belongs to, for all instances of its module at once. */
export const blockAddressOf = ({ module, mode, type, name }: InstanceAddress): BlockAddress => ({
  module: withoutKeys(module),
  mode,
  type,
  name,
});

/** The id of the declaration that a node belongs to, which has no instance keys. */
export function declarationIdOf(id: NodeId): string | undefined {
  if (isObjectNode(id)) return blockOf(id.address);
  if ("block" in id) return blockOf(id.block);
  if ("provider" in id) return formatProvider(id.provider);
  return id.kind === "beforeChecks" ? undefined : formatNode({ ...id, module: withoutKeys(id.module) });
}
