import type { TypeConstraint } from "../eval/type-constraint.js";
import type { Range } from "../syntax/source.js";
import type { Attribute, Block, Body, Expression, Traversal } from "../syntax/tree.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { ProviderSource, ResourceName, Target } from "./address.js";

/** In every declaration `range` is the header, where errors point, and `extent` the whole of it. */
export interface DeclaredAt {
  readonly range: Range;
  readonly extent: Range;
}

/** A validation, precondition, postcondition or assertion. */
export interface Condition extends DeclaredAt {
  readonly condition: Expression;
  readonly message: Expression;
}

export interface Variable extends DeclaredAt {
  readonly name: string;
  readonly description?: string;
  /** Undefined where no type is written, which also makes `-var` take its text literally. */
  readonly constraint?: TypeConstraint;
  /** The default, converted to the variable's type. Undefined where the variable is required. */
  readonly default?: Value;
  readonly defaultExpression?: Expression;
  readonly typeExpression?: Expression;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly nullable: boolean;
  readonly constant: boolean;
  readonly deprecated?: string;
  readonly validations: readonly Condition[];
}

export interface Local extends DeclaredAt {
  readonly name: string;
  readonly expression: Expression;
}

export interface Output extends DeclaredAt {
  readonly name: string;
  readonly description?: string;
  readonly expression: Expression;
  readonly constraint?: TypeConstraint;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly deprecated?: string;
  readonly deprecatedRange?: Range;
  readonly dependsOn: readonly Traversal[];
  readonly preconditions: readonly Condition[];
}

/** A provider configuration as one module names it: `aws` or `aws.west`. */
export interface ProviderReference {
  readonly localName: string;
  readonly alias?: string;
  /** It is not written, but follows from a resource's type. */
  readonly implied?: boolean;
  readonly range: Range;
}

export interface ProviderRequirement {
  readonly source: ProviderSource;
  /** The host that `source` was written with, if any. */
  readonly writtenHost?: string;
  readonly versions: readonly string[];
  /** The aliases alone: `west` for `aws.west`. */
  readonly configurationAliases: readonly string[];
  /** The provider is not in `required_providers`, but a block needs it. */
  readonly implied?: boolean;
  readonly range: Range;
}

export interface ProviderBlock extends DeclaredAt {
  readonly localName: string;
  readonly alias?: string;
  /** The deprecated `version` argument. It has been added to the module's requirements too. */
  readonly version?: string;
  readonly body: Body;
  /** The block is a test's `mock_provider`, and its body is empty. */
  readonly mock?: MockProvider;
}

/** What a test gives in place of the values that a provider, or a module, would compute. */
export interface MockValues extends DeclaredAt {
  /** An object, which may call functions and cannot refer to anything. What it leaves out is made up. */
  readonly values?: Expression;
  /** When the values become known. */
  readonly during: "plan" | "apply";
}

/** An `override_resource`, `override_data` or `override_module` block, as its target tells. */
export interface Override extends MockValues {
  readonly target: Target;
  readonly targetRange: Range;
}

export interface MockProvider {
  /** Its `mock_resource` and `mock_data` blocks, by `type` or `data.type`. */
  readonly defaults: ReadonlyMap<string, MockValues>;
  /** They hold only for what this provider serves. The first for a target wins. */
  readonly overrides: readonly Override[];
}

export interface Repetition {
  readonly count?: Expression;
  readonly forEach?: Expression;
}

export interface Provisioner extends DeclaredAt {
  readonly type: "local-exec" | "remote-exec" | "file";
  readonly when: "create" | "destroy";
  readonly onFailure: "fail" | "continue";
  readonly body: Body;
  /** Its own `connection` block, laid over that of the block which holds it. */
  readonly connection?: Body;
}

/** What a resource and a removed block have alike. */
export interface Provisioning {
  readonly provisioners: readonly Provisioner[];
  readonly connection?: Body;
}

export const ACTION_EVENTS = [
  "before_create",
  "after_create",
  "before_update",
  "after_update",
  "before_destroy",
  "after_destroy",
] as const;

export type ActionEvent = (typeof ACTION_EVENTS)[number];

/** An item of a trigger's `actions`. */
export interface TriggeredAction {
  /** `action.TYPE.NAME`, in the trigger's own module. */
  readonly action: string;
  readonly key?: Expression;
  readonly range: Range;
}

export interface ActionTrigger extends DeclaredAt {
  readonly events: readonly ActionEvent[];
  readonly actions: readonly TriggeredAction[];
  readonly condition?: Expression;
  readonly onFailure: "halt" | "continue" | "taint";
}

export interface Resource extends DeclaredAt, ResourceName, Repetition, Provisioning {
  /** Without the meta-arguments. For an action, its `config` block. */
  readonly body: Body;
  /** As written, or as the type implies. */
  readonly provider: ProviderReference;
  readonly dependsOn: readonly Traversal[];
  readonly createBeforeDestroy: boolean;
  readonly preventDestroy: boolean;
  /** False if its objects are forgotten where they would be deleted. */
  readonly destroy: boolean;
  readonly ignoreChanges: "all" | readonly { readonly path: Path; readonly range: Range }[];
  readonly replaceTriggeredBy: readonly Expression[];
  readonly destroyedWith: readonly Expression[];
  readonly preconditions: readonly Condition[];
  readonly postconditions: readonly Condition[];
  readonly actionTriggers: readonly ActionTrigger[];
  /** The check block that holds this data source. */
  readonly check?: string;
}

export interface ModuleCall extends DeclaredAt, Repetition {
  readonly name: string;
  /** If `source` or `version` is computed, `ModuleNode.call` has its value and `Module.calls` its text as written. */
  readonly source: string;
  readonly sourceRange: Range;
  readonly version?: string;
  readonly sourceExpression: Expression;
  readonly versionExpression?: Expression;
  /** Silences the warnings about deprecated values that arise inside the module. */
  readonly ignoreNestedDeprecations: boolean;
  readonly arguments: ReadonlyMap<string, Attribute>;
  readonly providers?: readonly { readonly inChild: ProviderReference; readonly inParent: ProviderReference }[];
  readonly dependsOn: readonly Traversal[];
}

export interface Check extends DeclaredAt {
  readonly name: string;
  readonly assertions: readonly Condition[];
}

/** Addresses in `moved` and `removed` are relative to the module that holds the block. */
export interface Moved extends DeclaredAt {
  readonly from: Target;
  readonly to: Target;
}

export interface Removed extends DeclaredAt, Provisioning {
  readonly from: Target;
  readonly destroy: boolean;
}

export interface Import extends DeclaredAt {
  /** The address, with each key as an expression. */
  readonly to: ResourceName & {
    readonly module: readonly { readonly name: string; readonly key?: Expression }[];
    readonly key?: Expression;
    readonly range: Range;
  };
  readonly id?: Expression;
  readonly identity?: Expression;
  readonly forEach?: Expression;
  readonly provider?: ProviderReference;
}

/** One folder's files, merged, with overrides applied. */
export interface Module {
  /** Relative to the root module, as `path.module` gives it. */
  readonly directory: string;
  readonly variables: ReadonlyMap<string, Variable>;
  readonly locals: ReadonlyMap<string, Local>;
  readonly outputs: ReadonlyMap<string, Output>;
  /** By `type.name`, `data.type.name`, `ephemeral.type.name` or `action.type.name`. */
  readonly resources: ReadonlyMap<string, Resource>;
  readonly calls: ReadonlyMap<string, ModuleCall>;
  readonly checks: ReadonlyMap<string, Check>;
  /** By local name: those declared, and those that a block implies. */
  readonly requirements: ReadonlyMap<string, ProviderRequirement>;
  /** By `name` or `name.alias`. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly providerMeta: ReadonlyMap<string, Body>;
  readonly moved: readonly Moved[];
  readonly removed: readonly Removed[];
  readonly imports: readonly Import[];
  readonly backend?: Block;
}

/** A module at one place in the tree of calls. */
export interface ModuleNode {
  readonly path: readonly string[];
  readonly module: Module;
  readonly parent?: ModuleNode;
  readonly call?: ModuleCall;
  readonly children: ReadonlyMap<string, ModuleNode>;
}

/** All that is needed to load a configuration again without its folder. Plain JSON. */
export interface ConfigurationSnapshot {
  /** The text of each configuration file, by its path from the root module. */
  readonly files: Readonly<Record<string, string>>;
  /** The root module's folder, where `import -config` has named another than the working folder. */
  readonly root?: string;
  /** The folder of each module call, by its path joined with dots. */
  readonly modules: Readonly<Record<string, string>>;
  /** What each call's source and version came to, by the same key, since variables may have decided them. */
  readonly sources: Readonly<Record<string, { readonly source: string; readonly version?: string }>>;
  /** Set if a called module has `import` blocks. A release that did not set it ignored them, even mistaken ones. */
  readonly importsInModules?: boolean;
  readonly test?: TestSetting;
}

/** The run of a test file that a configuration was loaded for. */
export interface TestSetting {
  readonly file: string;
  readonly run: string;
  /** The file's provider blocks that the module gets, each `from` its name in the file. */
  readonly providers: readonly {
    readonly from: string;
    readonly localName: string;
    readonly alias?: string;
    readonly source: ProviderSource;
  }[];
  /** The variables that bring those blocks the file's values. */
  readonly carriers: readonly { readonly name: string; readonly ephemeral: boolean }[];
}

/** Deleting a `container` deletes each `child` whose attributes match. */
export interface CascadeRule {
  readonly child: string;
  readonly container: string;
  readonly match: readonly { readonly child: Path; readonly container: Path; readonly range: Range }[];
  /** A further condition, which can refer to `child` and `container`. */
  readonly when?: Expression;
  readonly childRange: Range;
  readonly containerRange: Range;
}

/** An `ignore_drift` block. It is about the objects that fit both its `type` and its `address`, where it has them. */
export interface DriftRule {
  readonly type?: { readonly name: string; readonly range: Range };
  readonly address?: { readonly target: Target; readonly range: Range };
  readonly attributes: "all" | readonly { readonly path: Path; readonly range: Range }[];
  readonly reason?: string;
  readonly range: Range;
}

/** Where a lookup rule finds objects. Without one, the type's identity or list resource serves. */
export type LookupSource =
  | { readonly way: "import_id" | "import_ids" | "read" | "read_ids"; readonly expression: Expression }
  | { readonly way: "list"; readonly body: Body };

/** How to find the object of a create that was cut off. docs/lookups.md tells each argument. */
export interface LookupRule {
  readonly type: string;
  readonly when?: Expression;
  readonly data: readonly {
    readonly type: string;
    readonly name: string;
    readonly body: Body;
    readonly range: Range;
  }[];
  readonly source?: LookupSource;
  readonly match?: Expression;
  readonly replace?: Expression;
  readonly ready?: Expression;
  readonly isUnique: boolean;
  readonly isRepeatable: boolean;
  readonly isOfferOnly: boolean;
  readonly showsWithinMilliseconds?: number;
  readonly idForm?: string;
  /** That of its type. */
  readonly range: Range;
}

/** Something that a `.tofu` file declares, and that the folder's `.tf` files lack or declare otherwise. */
export interface UnreadBlock {
  /** Such as `aws_vpc.main`, `module.app`, `var.size` or `backend`. Absent for a file that does not parse. */
  readonly name?: string;
  readonly range: Range;
  /** The folder has a `.tf` file with the same base name as the block's `.tofu` file. */
  readonly hasTwin: boolean;
  /** The block may declare instances that the `.tf` files do not. */
  readonly addsInstances: boolean;
}

export interface Configuration {
  /** What `.tofu` files declare and cairn does not run, by the folder of the module. */
  readonly unread: ReadonlyMap<string, readonly UnreadBlock[]>;
  readonly root: ModuleNode;
  readonly cascadeRules: readonly CascadeRule[];
  readonly lookupRules: readonly LookupRule[];
  readonly driftRules: readonly DriftRule[];
  /** Those of a test's run, and then of its file. The first for a target wins. */
  readonly overrides?: readonly Override[];
  readonly snapshot: ConfigurationSnapshot;
}
