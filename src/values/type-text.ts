import { ValueError } from "./path.js";
import { compareKeys, normaliseText, quoteString } from "./text.js";
import {
  boolType,
  dynamicType,
  isCollectionType,
  membersRelated,
  memberTypes,
  numberType,
  type ObjectType,
  objectType,
  perType,
  stringType,
  type Type,
  tupleType,
} from "./type.js";

export type TypeJson = string | readonly TypeJson[] | { readonly [name: string]: TypeJson };

/** An object type's attributes, sorted as the entries of its values are. */
export const sortedAttributes = perType((type: ObjectType): readonly (readonly [string, Type])[] =>
  [...type.attributes].sort((a, b) => compareKeys(a[0], b[0])),
);

export const hasDynamic: (type: Type) => boolean = perType(
  (type: Type): boolean => type.kind === "dynamic" || memberTypes(type).some(hasDynamic),
);

/** Whether a type is the constraint, but for places where the constraint is dynamic. */
export function conforms(type: Type, constraint: Type): boolean {
  return type === constraint || constraint.kind === "dynamic" || membersRelated(type, constraint, conforms);
}

/** For a sentence: "list of string". */
export function describeType(type: Type): string {
  if (type.kind === "dynamic") return "any type";
  return isCollectionType(type) ? `${type.kind} of ${describeType(type.element)}` : type.kind;
}

/** With its article: "an object". */
export const aType = (type: Type): string =>
  type.kind === "dynamic" ? "a value of any type" : `${type.kind === "object" ? "an" : "a"} ${describeType(type)}`;

/** As a type constraint is written: "list(string)". */
export function formatType(type: Type): string {
  if (type.kind === "tuple") return `tuple([${type.elements.map(formatType).join(", ")}])`;
  if (type.kind === "object") {
    const attributes = sortedAttributes(type).map(([name, attribute]) => {
      const text = type.optional?.has(name) ? `optional(${formatType(attribute)})` : formatType(attribute);
      return `${/^[A-Za-z_][\w-]*$/.test(name) ? name : quoteString(name)} = ${text}`;
    });
    return `object({${attributes.join(", ")}})`;
  }
  if (type.kind === "dynamic") return "any";
  return isCollectionType(type) ? `${type.kind}(${formatType(type.element)})` : type.kind;
}

/** As in state files and the plugin protocol: `["list", "string"]`. */
export function typeToJson(type: Type): TypeJson {
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind === "object") {
    const attributes = Object.fromEntries(sortedAttributes(type).map(([name, member]) => [name, typeToJson(member)]));
    return type.optional?.size ? ["object", attributes, [...type.optional].sort(compareKeys)] : ["object", attributes];
  }
  return isCollectionType(type) ? [type.kind, typeToJson(type.element)] : type.kind;
}

const NAMED_TYPES: ReadonlyMap<unknown, Type> = new Map(
  [stringType, numberType, boolType, dynamicType].map((type) => [type.kind, type]),
);

export function typeFromJson(json: unknown): Type {
  const named = NAMED_TYPES.get(json);
  if (named) return named;
  const [kind, detail, optional]: unknown[] = Array.isArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: typeFromJson(detail) };
  if (kind === "tuple" && Array.isArray(detail)) return tupleType(detail.map(typeFromJson));
  if (kind === "object" && typeof detail === "object" && detail !== null && !Array.isArray(detail)) {
    return objectType(
      Object.entries(detail).map(([name, attribute]) => [normaliseText(name), typeFromJson(attribute)]),
      Array.isArray(optional) ? new Set(optional.filter((name) => typeof name === "string")) : undefined,
    );
  }
  throw new ValueError("the description of a type is not valid");
}
