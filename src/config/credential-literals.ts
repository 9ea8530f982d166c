import { partsOf } from "../eval/references.js";
import { parseFile } from "../syntax/parse.js";
import type { Body, Expression, Step, Traversal } from "../syntax/tree.js";
import { formatResourceName, formatTarget, modulePrefix } from "./address-text.js";
import { credentialsIn, credentialsOf } from "./credentials.js";
import type { Configuration, ModuleNode } from "./module.js";
import { OVERRIDE_FILE } from "./module-decoder.js";
import { isCredentialName } from "./secret-spans.js";
import { allModules } from "./tree.js";

/** A string or a number that spells out a connection's credential, or a part of one. */
export interface CredentialLiteral {
  readonly expression: Expression;
  /** Names it in a way that outlasts edits elsewhere, such as `local.hosts.db.password`. None if an override replaces it. */
  readonly place?: string;
}

/** Where an expression stands, and what is wanted of it. */
interface Search {
  readonly node?: ModuleNode;
  readonly place?: string;
  readonly forEach?: { readonly expression: Expression; readonly place: string };
  /** What the `for` expressions around it go through, by the name that each gives an element. */
  readonly loops?: ReadonlyMap<string, readonly [collection: Expression, Search]>;
  /** The credential is only the members with this name, at any depth. Otherwise it is the whole value. */
  readonly member?: string;
}

/** What these are given names a file, and is no secret. */
const READS_FILE = /^(core::)?(file|filebase64|templatefile)$/;
/** The member may be anywhere in the text that these are given. */
const DECODES = /^(core::)?(json|yaml|csv)decode$/;
const SELECTS = /^(core::)?(lookup|element)$/;

function nameOf(part: Step | Expression | undefined): string | undefined {
  if (part?.kind === "attribute") return part.name;
  if (part?.kind === "jsonString") return part.text;
  const value = part?.kind === "literal" ? part.value : part?.kind === "index" && !("collection" in part) && part.key;
  return value && value.kind === "string" ? value.value : undefined;
}

const lastName = (steps: readonly Step[]): string | undefined => steps.map(nameOf).findLast(Boolean);
const within = (search: Search, name: string): Search => ({
  ...search,
  place: search.place && `${search.place}.${name}`,
});

/** The values of a set are its keys, which addresses show. */
const isSet = (expression: Expression): boolean => expression.kind === "call" && expression.name === "toset";

/** A template counts as a whole, if it has any text of its own. */
function isLiteral(part: Expression): boolean {
  if (part.kind === "template")
    return part.parts.some((it) => it.kind === "conditional" || it.kind === "templateJoin" || isLiteral(it));
  const value = part.kind === "literal" ? part.value : undefined;
  return value?.kind === "number" || (value?.kind === "string" && value.value.trim() !== "");
}

/**
 * Follows credentials back through variables, locals, outputs, loops and `each.value`. Unlike a mask it must not take too
 * much, since a rollback needs each literal again: so it leaves conditions, keys, paths and other members alone.
 */
class LiteralFinder {
  readonly found = new Map<string, CredentialLiteral>();
  readonly #followed = new Set<string>();
  readonly #pending: (readonly [Expression, Search, jsonString?: Expression])[] = [];

  add(expression: Expression, search: Search): void {
    this.#pending.push([expression, search]);
    for (let next = this.#pending.pop(); next; next = this.#pending.pop()) {
      const [part, at, outer] = next;
      const { file, start } = (outer ?? part).range;
      const key = `${file.name}:${start}`;
      if (!at.member && isLiteral(part) && !this.found.has(key))
        this.found.set(key, { expression: outer ?? part, place: at.place });
      // The ranges inside a JSON string are only approximate, so it counts as a whole.
      const whole = outer ?? (part.kind === "jsonString" ? part : undefined);
      for (const [inner, innerAt] of this.#partsOf(part, at).toReversed()) this.#pending.push([inner, innerAt, whole]);
      if (part.kind === "traversal" && !this.#followElement(part, at)) this.#follow(part, at);
    }
  }

  #partsOf(part: Expression, search: Search): (readonly [Expression, Search])[] {
    const alike = (parts: readonly (Expression | undefined)[], at = search): [Expression, Search][] =>
      parts.flatMap((it) => (it ? [[it, at] as [Expression, Search]] : []));
    const picking = (member: string | undefined): Search => ({ ...search, member: search.member ?? member });
    switch (part.kind) {
      case "object":
        return part.items.map(({ key, value }) => {
          const name = nameOf(key);
          return [
            value,
            { ...within(search, name ?? "*"), member: name === search.member ? undefined : search.member },
          ];
        });
      case "conditional":
        return alike([part.whenTrue, part.whenFalse]);
      case "index":
        return alike([part.collection], picking(nameOf(part.key)));
      case "relative":
        return alike([part.source], picking(lastName(part.steps)));
      case "splat":
        return alike([part.source], picking(part.each.kind === "relative" ? lastName(part.each.steps) : undefined));
      case "for":
        return alike([part.value], {
          ...search,
          loops: new Map(search.loops).set(part.valueName, [part.collection, search]),
        });
      case "template":
        if (!isLiteral(part)) return alike(part.parts);
        // Other values in it, such as a host's name, have their own uses.
        return alike(part.parts.filter((it) => it.kind === "traversal" && isCredentialName(lastName(it.steps) ?? "")));
      case "call": {
        const [collection, key, fallback] = part.arguments;
        if (SELECTS.test(part.name)) return [...alike([collection], picking(nameOf(key))), ...alike([fallback])];
        if (DECODES.test(part.name)) return alike(part.arguments, { ...search, member: undefined });
        return READS_FILE.test(part.name) ? [] : alike(part.arguments);
      }
      default:
        return alike(partsOf(part));
    }
  }

  /** An element of a `for` stands for the collection. */
  #followElement({ root, steps }: Traversal, search: Search): boolean {
    const [collection, outer] = search.loops?.get(root) ?? [];
    if (!collection) return false;
    const member = search.member ?? lastName(steps);
    const key = `${outer?.place} ${collection.range.start} ${member}`;
    if ((member || !isSet(collection)) && !this.#followed.has(key))
      this.#pending.push([collection, { ...outer, member }]);
    this.#followed.add(key);
    return true;
  }

  #follow({ root, steps: [first, ...rest] }: Traversal, { node, forEach, member }: Search): void {
    const name = nameOf(first);
    if (!node || !name) return;
    const { module, parent, call, children } = node;
    const place = `${modulePrefix(node.path)}${root}.${name}`;
    const go = (expression: Expression | undefined, search: Search, steps = rest): void => {
      const at = { ...search, member: member ?? lastName(steps) };
      const key = `${at.place} ${at.member}`;
      if (expression && !this.#followed.has(key)) this.#pending.push([expression, at]);
      this.#followed.add(key);
    };
    if (root === "local") go(module.locals.get(name)?.expression, { node, place });
    if (root === "each" && name === "value" && forEach && (member ?? lastName(rest) ?? !isSet(forEach.expression)))
      go(forEach.expression, { node, place: forEach.place });
    const { defaultExpression, typeExpression } = (root === "var" && module.variables.get(name)) || {};
    go(defaultExpression, { node, place });
    // A type holds the defaults of its optional members. In JSON it is one string, which must still parse.
    if (typeExpression?.kind === "call") go(typeExpression, { node, place: `${place}.type` });
    if (root === "var" && parent && call) {
      const block = `${modulePrefix(parent.path)}module.${call.name}`;
      const each = call.forEach && { expression: call.forEach, place: `${block}.for_each` };
      go(call.arguments.get(name)?.expression, { node: parent, place: `${block}.${name}`, forEach: each });
    }
    const child = root === "module" ? children.get(name) : undefined;
    const start = rest.findIndex(({ kind }) => kind === "attribute");
    const output = child?.module.outputs.get(nameOf(rest[start]) ?? member ?? "");
    if (child && output)
      go(
        output.expression,
        { node: child, place: `${modulePrefix(child.path)}output.${output.name}` },
        rest.slice(start + 1),
      );
  }
}

/** The connections that are written in a body, also those that an override file replaces. */
function connectionsWritten(body: Body): Body[] {
  const blocks = { resource: ["type", "name"], provisioner: ["type"], connection: [] };
  return body
    .partialContent({ attributes: [], blocks })
    .blocks.flatMap((block) => (block.type === "connection" ? block.body : connectionsWritten(block.body)));
}

/** The values in the `variables` blocks of a test file, and of its runs. */
function variablesSet(body: Body): Expression[] {
  return body
    .partialContent({ attributes: [], blocks: { variables: [], run: ["name"] } })
    .blocks.flatMap(({ type, body: inner }) =>
      type === "run" ? variablesSet(inner) : Array.from(inner.everything().attributes.values(), (it) => it.expression),
    );
}

export function credentialLiteralsOf({ root, snapshot }: Configuration): CredentialLiteral[] {
  const finder = new LiteralFinder();
  for (const node of allModules(root)) {
    const { resources, removed } = node.module;
    const blocks = [
      ...Array.from(resources.values(), (it) => [formatResourceName(it), it, it.forEach] as const),
      ...removed.map((it) => [formatTarget(it.from), it, undefined] as const),
    ];
    for (const [address, block, each] of blocks) {
      const place = modulePrefix(node.path) + address;
      const forEach = each && { expression: each, place: `${place}.for_each` };
      for (const { name, expression } of credentialsOf(block))
        finder.add(expression, { node, place: `${place}.connection.${name}`, forEach });
    }
  }
  const files = Object.entries(snapshot.files);
  if (files.some(([name]) => OVERRIDE_FILE.test(name))) {
    const written = files
      .filter(([, text]) => text.includes("connection"))
      .flatMap(([name, text]) => connectionsWritten(parseFile({ name, text }).body));
    for (const { expression } of written.flatMap(credentialsIn)) finder.add(expression, {});
  }
  // Each run records its whole test file, and cannot tell what the modules of the other runs do with a value.
  const tests = files.filter(([name]) => name === snapshot.test?.file);
  for (const expression of tests.flatMap(([name, text]) => variablesSet(parseFile({ name, text }).body)))
    finder.add(expression, {});
  return [...finder.found.values()];
}
