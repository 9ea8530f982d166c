import type { BlockKind, GraphBlock } from "./protocol.js";

const KEY = /\[(?:\d+|\*|"(?:[^"\\]|\\.)*")\]/gs;
const PROVIDER = /^(?:module\.[^.[]+\.)*provider\[/;
const PARTS = /^(?<modules>(?:module\.[^. ]+(?:\.|(?= |$)))*)(?<local>[^ ]*)(?: (?<role>\(.*))?$/s;
const JOIN = /\) (?:start|end)$|^\(|\(close\)$/;
const VALUE_TYPES = new Map(Object.entries({ var: "variable", local: "local", output: "output", check: "check" }));

export interface NodeName {
  readonly block: Omit<GraphBlock, "waitsFor">;
  readonly title: string;
  /** It works out a block's keys or waits for its instances, and is not an instance itself. */
  readonly standsForBlock: boolean;
  /** It stands for instances whose keys are not known yet. */
  readonly isPlaceholder: boolean;
}

/** A doubt has an actor of its own, and is shown as a part of its object's story. */
export const ownNode = (name: string): string => name.replace(/ \(doubt\)$/, "");

/** Finds where a node of a walk belongs in the picture. */
export function readNodeName(name: string): NodeName {
  // Keys may hold any text, so they go before anything else is looked for. A provider's source is no key.
  const keys: string[] = (!PROVIDER.test(name) && name.match(KEY)) || [];
  const isPlaceholder = keys.includes("[*]");
  const keyless = keys.length ? name.replace(KEY, "") : name;
  const { modules = "", local = "", role = "" } = PARTS.exec(keyless)?.groups ?? {};
  const standsForBlock = role === "(all)" || role === "(expand)";
  if (JOIN.test(keyless) || (standsForBlock && !local)) {
    return {
      block: { name, module: [], kind: "join", title: name, type: "" },
      title: name,
      standsForBlock,
      isPlaceholder,
    };
  }
  const module = modules.split(".").filter((_, index) => index % 2 === 1);
  // An old object goes at another time than its successor comes, so one card for both would wait for itself.
  const suffix = /^\((?:old|deposed)/.test(role) ? " (old)" : role === "(validation)" ? ` ${role}` : "";
  const { kind, type, title } = describe(local);
  return {
    block: { name: modules + local + suffix, module, kind, type, title: title + suffix },
    title: standsForBlock ? "(keys)" : [keys.join("") || title, role === "(old)" ? "" : role].join(" ").trim(),
    standsForBlock,
    isPlaceholder,
  };
}

function describe(local: string): { kind: BlockKind; type: string; title: string } {
  if (!local) return { kind: "value", type: "module", title: "(call)" };
  if (local.startsWith("provider["))
    return { kind: "provider", type: "provider", title: local.replace(/.*\/|"\]/g, "") };
  const words = local.split(".");
  const title = words.pop() ?? "";
  const type = words.join(".");
  const valueType = VALUE_TYPES.get(type);
  if (valueType) return { kind: "value", type: valueType, title };
  const [mode] = words;
  return { kind: mode === "data" || mode === "ephemeral" ? mode : "resource", type, title };
}
