import {
  boolType,
  dynamicType,
  listType,
  mapType,
  numberType,
  setType,
  stringType,
  type Type,
} from "../../values/type.js";
import { blockSchema, sortedObjectType } from "../block-schema.js";
import type { AttributeSchema, BlockSchema } from "../schema.js";

/** A type of the configuration language, such as `"string"` or `{ list: "number" }`. */
export type TypeDeclaration =
  | "string"
  | "number"
  | "bool"
  | "any"
  | { readonly list: TypeDeclaration }
  | { readonly set: TypeDeclaration }
  | { readonly map: TypeDeclaration }
  | { readonly object: Readonly<Record<string, TypeDeclaration>> };

/** An attribute is optional unless it is `required` or `computed`. */
export interface AttributeDeclaration {
  readonly type: TypeDeclaration;
  readonly required?: boolean;
  /** With `computed`: the provider decides unless the configuration does. */
  readonly optional?: boolean;
  /** The provider decides it when it creates the object. */
  readonly computed?: boolean;
  /** With `computed`: the provider decides it again at each update. */
  readonly changesOnUpdate?: boolean;
  readonly sensitive?: boolean;
  readonly forcesReplacement?: boolean;
  readonly description?: string;
}

export type AttributeDeclarations = Readonly<Record<string, AttributeDeclaration>>;

interface Primitives {
  string: string;
  number: number;
  bool: boolean;
  any: unknown;
}

type Native<Declared> = TypeDeclaration extends Declared
  ? unknown
  : Declared extends keyof Primitives
    ? Primitives[Declared]
    : Declared extends { readonly list: infer Element } | { readonly set: infer Element }
      ? readonly Native<Element>[]
      : Declared extends { readonly map: infer Element }
        ? Readonly<Record<string, Native<Element>>>
        : Declared extends { readonly object: infer Members }
          ? { readonly [Name in keyof Members]: Native<Members[Name]> }
          : never;

type NativeAttribute<Declared, Certain> = Declared extends { readonly type: infer Type }
  ? Native<Type> | (Declared extends Certain ? never : null)
  : never;

/** An object as it is asked for. What is neither configured nor computed yet is null. */
export type Wanted<Attributes> = {
  readonly [Name in keyof Attributes]: NativeAttribute<Attributes[Name], { readonly required: true }>;
};

/** A create's arguments as `find` gets them. Those that are sensitive are null too. */
export type Sought<Attributes> = {
  readonly [Name in keyof Attributes]: Attributes[Name] extends { readonly sensitive: true }
    ? null
    : Wanted<Attributes>[Name];
};

/** An object as it was last seen. */
export type Existing<Attributes> = {
  readonly [Name in keyof Attributes]: NativeAttribute<
    Attributes[Name],
    { readonly required: true } | { readonly computed: true }
  >;
};

/** What a handler found out. Attributes that it leaves out stay as they were; other members are not looked at. */
export type HandlerResult<Attributes> = Partial<Wanted<Attributes>>;

export interface HandlerContext<Client> {
  /** What `configure` returned. */
  readonly client: Client;
  /** Aborts when the run is told to stop at once. */
  readonly signal: AbortSignal;
}

export interface CreateContext<Client> extends HandlerContext<Client> {
  /** Stays the same when this create is repeated, and differs from that of any other create. */
  readonly idempotencyKey: string;
}

export type WriteOperation<Attributes> =
  | { readonly action: "create"; readonly wanted: Wanted<Attributes>; readonly idempotencyKey: string }
  | { readonly action: "update"; readonly wanted: Wanted<Attributes>; readonly existing: Existing<Attributes> }
  | { readonly action: "delete"; readonly existing: Existing<Attributes> };

type Eventually<Result> = Result | Promise<Result>;

export interface BatchDefinition<Attributes, Client> {
  readonly size: number;
  /** How long the first operation of a batch may wait for others. */
  readonly waitMilliseconds: number;
  /** One result for each operation, in order; an Error fails that one alone. Throwing leaves them all in doubt. */
  apply(
    operations: readonly WriteOperation<Attributes>[],
    context: HandlerContext<Client>,
  ): Eventually<readonly (HandlerResult<Attributes> | Error | undefined)[]>;
}

/**
 * A resource type. It needs `create` and `delete`, or else `batch`. A handler that throws is taken to have changed
 * nothing, except a create whose error tells of a time-out, a cancelled call or a broken connection.
 */
export interface ResourceDefinition<Attributes, Client> {
  readonly attributes: Attributes;
  create?(
    wanted: Wanted<NoInfer<Attributes>>,
    context: CreateContext<Client>,
  ): Eventually<HandlerResult<NoInfer<Attributes>>>;
  /** Null says that the object is gone. Without this, objects are taken to stay as they were written. */
  read?(
    existing: Existing<NoInfer<Attributes>>,
    context: HandlerContext<Client>,
  ): Eventually<HandlerResult<NoInfer<Attributes>> | null>;
  /** Without this or `batch`, any change replaces the object. */
  update?(
    wanted: Wanted<NoInfer<Attributes>>,
    existing: Existing<NoInfer<Attributes>>,
    context: HandlerContext<Client>,
  ): Eventually<HandlerResult<NoInfer<Attributes>>>;
  delete?(existing: Existing<NoInfer<Attributes>>, context: HandlerContext<Client>): unknown;
  /** Gives the attributes that `read` needs to find the object. `read` is called next. */
  import?(id: string, context: HandlerContext<Client>): Eventually<HandlerResult<NoInfer<Attributes>>>;
  /** Gives the import ids of all objects that could be the result of a create with these arguments. Needs `import`. */
  find?(wanted: Sought<NoInfer<Attributes>>, context: HandlerContext<Client>): Eventually<readonly string[]>;
  /** Says that the service allows only one object that `find` would give, as with a name that must be unique. */
  readonly unique?: boolean;
  /** Says that a create which is repeated with the same `idempotencyKey` gives the first one's object. */
  readonly idempotent?: boolean;
  /** Takes the place of `create`, `update` and `delete`. */
  readonly batch?: BatchDefinition<NoInfer<Attributes>, Client>;
}

export interface DataSourceDefinition<Attributes, Client> {
  readonly attributes: Attributes;
  read(
    wanted: Wanted<NoInfer<Attributes>>,
    context: HandlerContext<Client>,
  ): Eventually<HandlerResult<NoInfer<Attributes>>>;
}

export interface ProviderDefinition<Settings, Client, Resources, DataSources> {
  readonly version?: string;
  /** The arguments of its `provider` block. */
  readonly settings?: Settings;
  /** Makes the `client` of each provider configuration. TypeScript infers its type only if `settings` is annotated. */
  configure?(settings: Wanted<NoInfer<Settings>>): Eventually<Client>;
  /** By full type name, such as `dns_record`. */
  readonly resources?: { readonly [Type in keyof Resources]: ResourceDefinition<Resources[Type], NoInfer<Client>> };
  readonly dataSources?: {
    readonly [Type in keyof DataSources]: DataSourceDefinition<DataSources[Type], NoInfer<Client>>;
  };
  /** `cascade` blocks, as in a `*.cairn.hcl` file. */
  readonly cascadeRules?: string;
  /** `lookup` blocks, as in a `*.cairn.hcl` file. One that applies takes the place of `unique` and `idempotent`. */
  readonly lookupRules?: string;
}

const NAMED_TYPES = new Map([
  ["string", stringType],
  ["number", numberType],
  ["bool", boolType],
  ["any", dynamicType],
]);

function declaredType(declared: TypeDeclaration, place: string): Type {
  if (typeof declared === "object" && declared !== null) {
    if ("list" in declared) return listType(declaredType(declared.list, place));
    if ("set" in declared) return setType(declaredType(declared.set, place));
    if ("map" in declared) return mapType(declaredType(declared.map, place));
    if ("object" in declared) {
      return sortedObjectType(Object.entries(declared.object).map(([name, type]) => [name, declaredType(type, place)]));
    }
  }
  const named = typeof declared === "string" ? NAMED_TYPES.get(declared) : undefined;
  if (named) return named;
  throw new TypeError(
    `The type of ${place} must be "string", "number", "bool", "any", {list}, {set}, {map} or {object}.`,
  );
}

function declaredAttribute(declared: AttributeDeclaration, place: string): AttributeSchema {
  const { required, computed, sensitive, description } = declared;
  if (required && (computed || declared.optional)) {
    throw new TypeError(`${place} is required, so it cannot be optional or computed too.`);
  }
  const optional = declared.optional || (!required && !computed);
  return { type: declaredType(declared.type, place), required, optional, computed, sensitive, description };
}

/** The schema of declared attributes. Throws a TypeError, since a mistake here is the program's. */
export const declaredBlock = (owner: string, declarations: AttributeDeclarations): BlockSchema =>
  blockSchema(Object.entries(declarations).map(([name, each]) => [name, declaredAttribute(each, `${owner}.${name}`)]));
