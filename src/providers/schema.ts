import type { Parameter } from "../eval/scope.js";
import type { ObjectType, Type } from "../values/type.js";

export type Nesting = "single" | "group" | "list" | "set" | "map";

export interface AttributeSchema {
  /** With `nested`, the type that it implies. */
  readonly type: Type;
  readonly nested?: { readonly nesting: Nesting; readonly attributes: ReadonlyMap<string, AttributeSchema> };
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly deprecated?: boolean;
  readonly deprecationMessage?: string;
  readonly description?: string;
  readonly descriptionKind?: "plain" | "markdown";
}

export interface NestedBlockSchema {
  readonly nesting: Nesting;
  readonly block: BlockSchema;
  readonly minimumItems?: number;
  readonly maximumItems?: number;
}

export interface BlockSchema {
  readonly attributes: ReadonlyMap<string, AttributeSchema>;
  readonly blocks: ReadonlyMap<string, NestedBlockSchema>;
  /** The type of a value that fits this block. */
  readonly type: ObjectType;
  /** Where the configuration has no such block, the provider may supply some. */
  readonly computed?: boolean;
  readonly deprecated?: boolean;
  readonly deprecationMessage?: string;
  readonly description?: string;
  readonly descriptionKind?: "plain" | "markdown";
}

export interface IdentitySchema {
  readonly version: number;
  readonly type: ObjectType;
  readonly requiredForImport: readonly string[];
  /** By attribute. */
  readonly descriptions?: ReadonlyMap<string, string>;
}

export interface ResourceSchema {
  readonly version: number;
  readonly block: BlockSchema;
  readonly identity?: IdentitySchema;
}

export interface DescribedParameter extends Parameter {
  readonly description?: string;
}

export interface FunctionSchema {
  readonly parameters: readonly DescribedParameter[];
  readonly variadic?: DescribedParameter;
  readonly deprecationMessage?: string;
  readonly returns: Type;
  readonly summary?: string;
  readonly description?: string;
}

/** A provider's schemas by name. A Map is one; a plugin's decodes each entry only when it is asked for. */
export interface Catalogue<Entry> {
  get(name: string): Entry | undefined;
  keys(): Iterable<string>;
}

export interface ProviderSchema {
  readonly provider: BlockSchema;
  readonly providerMeta?: BlockSchema;
  readonly managed: Catalogue<ResourceSchema>;
  readonly data: Catalogue<ResourceSchema>;
  readonly ephemeral: Catalogue<ResourceSchema>;
  readonly action: Catalogue<ResourceSchema>;
  /** The arguments with which the objects of a managed type can be listed, by that type. */
  readonly lists?: Catalogue<ResourceSchema>;
  /** The `list` blocks that a query can have for those types. */
  readonly list: Catalogue<ResourceSchema>;
  /** cairn uses no state store. Only `providers schema` prints these. */
  readonly stateStores?: Catalogue<ResourceSchema>;
  readonly functions: Catalogue<FunctionSchema>;
  readonly capabilities: {
    readonly planDestroy?: boolean;
    readonly moveResourceState?: boolean;
    readonly generateResourceConfig?: boolean;
  };
}
