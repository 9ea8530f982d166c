import type { InstanceAddress, InstanceKey } from "../../config/address.js";
import { formatInstance, formatResourceName } from "../../config/address-text.js";
import type { Repetition, Variable } from "../../config/module.js";
import { parseReference } from "../../config/reference.js";
import { outputValue, variableValue } from "../../engine/modules/value-rules.js";
import { attempt } from "../../history/attempt.js";
import type { NamedNode } from "../../records/node-id.js";
import { stringLiteral } from "../../syntax/escapes.js";
import type { Range } from "../../syntax/source.js";
import { formatPath, type Path, stepKey } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { type Access, type Excerpt, excerptOf } from "./excerpt.js";
import { instanceKey, type RecordedScope } from "./recorded-scope.js";

/** The block of a variable or an output, whose type and default have a say in its value. */
interface Declaration {
  extent(): Range[];
  /** What it is given, if anything. */
  given(): Value | undefined;
  convert(given: Value | undefined): Value | undefined;
}

/** Something that a reference reads. */
export type Link = {
  /** The same in the old and the new configuration, even if a module around it has moved. */
  readonly id: string;
  readonly name: string;
  /** The part of its value that is read. */
  readonly path: Path;
  value(): Value | undefined;
  readonly declaration?: Declaration;
} & (
  | { readonly kind: "expression"; readonly excerpt: Excerpt }
  // A root variable, or a module's that is left at its default.
  | { readonly kind: "input"; readonly variable: Variable }
  | { readonly kind: "object"; readonly address: InstanceAddress }
);

export type ObjectLink = Extract<Link, { kind: "object" }>;

export const nameWith = (name: string, path: Path): string => formatPath([{ attribute: name }, ...path]);

/** An expression with the `name =` in front of it. */
export function asArgument({ file, start, end }: Range): Range {
  const before = /[\w-]+\s*=\s*$/.exec(file.text.slice(Math.max(0, start - 40), start));
  return { file, start: start - (before?.[0].length ?? 0), end };
}

/** The `count` or `for_each` of a block or call that is called `owner`. */
export function repetitionLink(scope: RecordedScope, { count, forEach }: Repetition, owner: string): Link[] {
  const expression = count ?? forEach;
  if (!expression) return [];
  const excerpt = excerptOf(scope, expression, asArgument(expression.range));
  const name = `the ${count ? "count" : "for_each"} of ${scope.prefix}${owner}`;
  return [
    {
      kind: "expression",
      id: `keys ${owner}`,
      name,
      path: [],
      excerpt,
      value: () => scope.instance.moment.marked(name, scope.evaluate(expression)),
    },
  ];
}

function variableLink(scope: RecordedScope, name: string, path: Path): Link[] {
  const { node, caller, moment } = scope.instance;
  const variable = node.module.variables.get(name);
  if (!variable) return [];
  const declaration: Declaration = {
    extent: () => moment.shown([variable.extent]),
    given: () => scope.givenTo(name),
    convert: (value) => attempt(() => variableValue(variable, value && { value }, !caller)),
  };
  const id = `var.${name}`;
  const common = { id, name: scope.prefix + id, path, declaration, value: () => scope.variable(variable) };
  const argument = node.call?.arguments.get(name);
  if (!caller || !argument) return [{ ...common, kind: "input", variable }];
  return [{ ...common, kind: "expression", excerpt: excerptOf(caller, argument.expression, argument.range, path) }];
}

function localLink(scope: RecordedScope, name: string, path: Path): Link[] {
  const local = scope.instance.node.module.locals.get(name);
  if (!local) return [];
  const excerpt = excerptOf(scope, local.expression, local.extent, path);
  const id = `local.${name}`;
  return [{ kind: "expression", id, name: scope.prefix + id, path, excerpt, value: () => scope.local(name) }];
}

function eachLink(scope: RecordedScope, path: Path): Link[] {
  const { repetition: { forEach } = {}, key } = scope.repeat ?? {};
  if (!forEach || typeof key !== "string") return [];
  const excerpt = excerptOf(scope, forEach, asArgument(forEach.range), [{ key }, ...path]);
  const id = `each.value ${stringLiteral(key)}`;
  return [
    {
      kind: "expression",
      id,
      name: "each.value",
      path,
      excerpt,
      value: () => scope.instance.moment.marked(id, scope.eachValue()),
    },
  ];
}

function outputLink(scope: RecordedScope, name: string, path: Path): Link[] {
  const output = scope.instance.node.module.outputs.get(name);
  if (!output) return [];
  const excerpt = excerptOf(scope, output.expression, asArgument(output.expression.range), path);
  const id = JSON.stringify([scope.instance.module.at(-1), name]);
  const label = `${scope.prefix}output.${name}`;
  const declaration: Declaration = {
    extent: () => scope.instance.moment.shown([output.extent]),
    given: () => scope.evaluate(output.expression),
    convert: (value) => value && attempt(() => outputValue(output, value, false)),
  };
  return [{ kind: "expression", id, name: label, path, excerpt, declaration, value: () => scope.output(name) }];
}

/** A variable, a local or an output of a module instance. There is none if the module does not declare it. */
export function namedLink(scope: RecordedScope, { kind, name }: Pick<NamedNode, "kind" | "name">, path: Path): Link[] {
  if (kind === "variable") return variableLink(scope, name, path);
  if (kind === "local") return localLink(scope, name, path);
  return kind === "output" ? outputLink(scope, name, path) : [];
}

function moduleLinks(scope: RecordedScope, name: string, steps: Path): Link[] {
  const call = scope.instance.node.children.get(name)?.call;
  if (!call) return [];
  const isRepeated = Boolean(call.count ?? call.forEach);
  const key = isRepeated ? steps[0] : undefined;
  const [output, ...path] = steps.slice(isRepeated ? 1 : 0);
  const keys: InstanceKey[] = key ? [instanceKey(call, stepKey(key))] : scope.keysOf(call);
  const outputs = keys.flatMap((each) => {
    const child = scope.child(name, each);
    const names = output ? [String(stepKey(output))] : [...(child?.instance.node.module.outputs.keys() ?? [])];
    return child ? names.flatMap((it) => outputLink(child, it, path)) : [];
  });
  return key ? outputs : [...repetitionLink(scope, call, `module.${name}`), ...outputs];
}

function objectLinks(scope: RecordedScope, block: InstanceAddress, steps: Path): Link[] {
  const { node, moment } = scope.instance;
  const resource = node.module.resources.get(formatResourceName(block));
  if (!resource) return [];
  const isRepeated = Boolean(resource.count ?? resource.forEach);
  const [key] = steps;
  const one = { ...block, key: isRepeated && key ? instanceKey(resource, stepKey(key)) : undefined };
  return (isRepeated && !key ? moment.instancesOf(block) : [one]).map((address) => ({
    kind: "object",
    address,
    id: formatInstance({ ...address, module: [] }),
    name: formatInstance(address),
    path: steps.slice(isRepeated ? 1 : 0),
    value: () => moment.object(address),
  }));
}

export function linksOf(scope: RecordedScope, { traversal, steps }: Access): Link[] {
  const reference = attempt(() => parseReference(traversal));
  const path = steps.slice(reference?.consumed);
  switch (reference?.kind) {
    case "variable":
      return variableLink(scope, reference.name, path);
    case "local":
      return localLink(scope, reference.name, path);
    case "each":
      return reference.name === "value" ? eachLink(scope, path) : [];
    case "module":
      return moduleLinks(scope, reference.name, path);
    case "resource":
      return objectLinks(scope, { ...reference.resource, module: scope.instance.module }, path);
    case "self":
    case "count":
    case "path":
    case "terraform":
    case undefined:
      return [];
  }
}
