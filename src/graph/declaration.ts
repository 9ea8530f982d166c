import type { InstanceAddress, ProviderAddress } from "../config/address.js";
import { modulePrefix } from "../config/address-text.js";
import type { Check, Local, ModuleCall, ModuleNode, Output, Resource, Variable } from "../config/module.js";
import type { PlacedImport } from "../config/placed-imports.js";
import { formatNode, moduleOfPath, type NamedNode } from "../records/node-id.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Step } from "../syntax/tree.js";

/** Why one declaration waits for another. */
export interface Need {
  readonly id: string;
  /**
   * "value": its arguments refer to it. "order": `depends_on`. "condition": only a condition, provisioner or
   * import refers to it. "structure": its provider, the call of its module, or what a module holds.
   */
  readonly kind: "value" | "order" | "condition" | "structure";
  readonly range?: Range;
  /** For a reference to a resource: what follows its name. */
  readonly steps?: readonly Step[];
  /** The attribute of a resource that the reference reads, if it names one. */
  readonly attribute?: string;
  /** The key of the one instance that the reference names with a constant, as text. */
  readonly key?: string;
  /** A module's argument indexes another call by `each.key` or `count.index`. */
  readonly isByOwnKey?: boolean;
}

interface Common {
  /** Its address, without instance keys. */
  readonly id: string;
  readonly module: ModuleNode;
  readonly needs: readonly Need[];
  /** Mistakes in its references. They count only if the declaration takes part in the run. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface ResourceDeclaration extends Common {
  readonly kind: "resource";
  readonly resource: Resource;
  readonly provider: ProviderAddress;
  readonly imports: readonly PlacedImport[];
  /** Those of its needs that decide which instances it has, and through which provider. */
  readonly expansionNeeds: readonly string[];
  /** Where the arguments of a repeated block name the block itself. That is a mistake only once it has an instance. */
  readonly selfReference?: Range;
  /** Only an `import` block names it. The plan generates its arguments from the imported object. */
  readonly isToBeGenerated?: boolean;
  /** For an action. Its `needs` also have what the conditions and keys in its callers' triggers refer to. */
  readonly calls?: {
    /** The blocks whose triggers name it. */
    readonly callers: readonly string[];
    readonly usesCaller: boolean;
    /** What its own block refers to. */
    readonly needs: readonly Need[];
  };
}

/** In an action's arguments, the object that triggers it. */
export const CALLER = "caller";

/** The ids of the actions that a block triggers: all, or those for events whose names end so. */
export function actionsOf(declaration: Declaration | undefined, ending = ""): string[] {
  if (!isResource(declaration)) return [];
  return declaration.resource.actionTriggers
    .filter(({ events }) => events.some((event) => event.endsWith(ending)))
    .flatMap(({ actions }) => actions.map(({ action }) => modulePrefix(declaration.module.path) + action));
}

/** One thing that the configuration declares, for all instances of its module at once. */
export type Declaration =
  | ResourceDeclaration
  | (Common &
      (
        | { readonly kind: "variable"; readonly variable: Variable }
        | { readonly kind: "validation"; readonly variable: Variable }
        | { readonly kind: "local"; readonly local: Local }
        | { readonly kind: "output"; readonly output: Output }
        | { readonly kind: "check"; readonly check: Check }
        | { readonly kind: "provider"; readonly address: ProviderAddress }
        | { readonly kind: "call"; readonly call: ModuleCall; readonly child: ModuleNode }
        // Stands for all that a module call holds.
        | { readonly kind: "contents" }
      ));

export type DeclarationOf<Kind extends Declaration["kind"]> = Extract<Declaration, { readonly kind: Kind }>;

export type Declarations = ReadonlyMap<string, Declaration>;

export const callId = (path: readonly string[]): string => formatNode({ kind: "call", module: moduleOfPath(path) });

export const contentsId = (path: readonly string[]): string =>
  formatNode({ kind: "contents", module: moduleOfPath(path) });

/** The contents of the module that an instance lies in. */
export const holderOf = ({ module }: InstanceAddress): string => contentsId(module.map(({ name }) => name));

/** The id of a variable, its validation rules, a local, an output or a check. */
export const namedId = (kind: NamedNode["kind"], { path }: ModuleNode, name: string): string =>
  formatNode({ kind, module: moduleOfPath(path), name });

/** The validation rules of the declaration with this id, if it is a variable that has any. */
export function validationOf(declarations: Declarations, id: string): DeclarationOf<"validation"> | undefined {
  const declaration = declarations.get(id);
  if (declaration?.kind !== "variable" || !declaration.variable.validations.length) return undefined;
  const rules = declarations.get(namedId("validation", declaration.module, declaration.variable.name));
  return rules?.kind === "validation" ? rules : undefined;
}

export const isResource = (
  declaration: Declaration | undefined,
  mode?: Resource["mode"],
): declaration is ResourceDeclaration =>
  declaration?.kind === "resource" && (mode === undefined || declaration.resource.mode === mode);
