import { hasUnknownKey, type ModuleAddress, type ProviderAddress } from "../config/address.js";
import { blockOf, formatKey, typeNameOf } from "../config/address-text.js";
import {
  type BlockAddress,
  blockAddressOf,
  formatNode,
  type NamedNode,
  type ObjectNode,
  parseNode,
} from "../records/node-id.js";
import { objectKey } from "../state/object.js";
import type { GraphBlock } from "./protocol/run-update.js";

type Card = Omit<GraphBlock, "waitsFor">;

/** Where a node of a walk belongs on the page, and what it is called there. */
export interface NodeName {
  readonly block: Card;
  /** What tells the node from the others of its block. */
  readonly title: string;
  /** The node works out a block's keys or waits for its instances, and is no instance itself. */
  readonly standsForBlock?: boolean;
  /** The node stands for instances whose keys are not known yet. */
  readonly isPlaceholder?: boolean;
}

const pathOf = (module: ModuleAddress): string[] => module.map(({ name }) => name);

/** A node that has a card to itself. */
const alone = (block: Card): NodeName => ({ block, title: block.title });

const cardOf = (block: BlockAddress): Card => ({
  name: blockOf(block),
  module: pathOf(block.module),
  kind: block.mode === "managed" ? "resource" : block.mode === "list" ? "data" : block.mode,
  type: typeNameOf(block),
  title: block.name,
});

/** An old object goes at another time than its successor comes, so one card for both would wait for itself. */
const oldCardOf = (block: BlockAddress): Card => ({
  ...cardOf(block),
  name: formatNode({ kind: "old", address: block }),
  title: `${block.name} (old)`,
});

function objectName({ kind, address, deposed, occasion }: ObjectNode): NodeName {
  if (occasion) {
    // One action may run before a change and after it, so each event of each block has its own card.
    const about = `(${occasion.event} of ${blockOf(occasion.caller.address)})`;
    const card = cardOf(address);
    const block = { ...card, name: `${card.name} ${about}`, title: `${card.title} (${occasion.event})` };
    return { block, title: `${formatKey(address.key)} for ${objectKey(occasion.caller)}`.trimStart() };
  }
  const keys = [...address.module, address].map(({ key }) => formatKey(key)).join("");
  const title = keys || address.name;
  return {
    block: kind === "old" || deposed ? oldCardOf(blockAddressOf(address)) : cardOf(address),
    title: deposed ? `${title} (deposed ${deposed})` : title,
    isPlaceholder: hasUnknownKey(address),
  };
}

function valueName(node: string, { kind, module, name }: NamedNode): NodeName {
  const [type, title] = kind === "validation" ? ["variable", `${name} (validation)`] : [kind, name];
  return alone({ name: node, module: pathOf(module), kind: "value", type, title });
}

function providerName(node: string, { module, source, alias }: ProviderAddress): NodeName {
  const type = source.slice(source.lastIndexOf("/") + 1);
  return alone({ name: node, module, kind: "provider", type: "provider", title: alias ? `${type}.${alias}` : type });
}

export function readNodeName(node: string): NodeName {
  const id = parseNode(node);
  switch (id.kind) {
    case "object":
    case "old":
    case "doubt":
      return objectName(id);
    case "expand":
    case "all":
      return { block: cardOf(id.block), title: "(keys)", standsForBlock: true };
    case "variable":
    case "validation":
    case "local":
    case "output":
    case "check":
      return valueName(node, id);
    case "call":
      return alone({ name: node, module: pathOf(id.module), kind: "value", type: "module", title: "(call)" });
    case "provider":
      return providerName(node, id.provider);
    case "close":
    case "actions":
    case "contents":
    case "providerClose":
    case "group":
    case "beforeChecks":
      return alone({ name: node, module: [], kind: "join", type: "", title: node });
  }
}
