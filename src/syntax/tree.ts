import type { Value } from "../values/value.js";
import type { Diagnostic } from "./diagnostic.js";
import type { Range } from "./source.js";

/** `.name`, or an index whose key is a literal. */
export type Step =
  | { readonly kind: "attribute"; readonly name: string; readonly range: Range }
  | { readonly kind: "index"; readonly key: Value; readonly range: Range };

/** A name and all the static steps after it, such as `var.zones[0]`. */
export interface Traversal {
  readonly kind: "traversal";
  readonly root: string;
  readonly steps: readonly Step[];
  readonly range: Range;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export interface ForExpression {
  readonly kind: "for";
  readonly keyName?: string;
  readonly valueName: string;
  readonly collection: Expression;
  /** Present when the result is an object. */
  readonly key?: Expression;
  readonly value: Expression;
  readonly condition?: Expression;
  readonly grouped: boolean;
  readonly range: Range;
}

export interface CallExpression {
  readonly kind: "call";
  /** With its namespace, as in `provider::aws::arn_parse`. */
  readonly name: string;
  readonly nameRange: Range;
  readonly arguments: readonly Expression[];
  readonly expandFinal: boolean;
  readonly range: Range;
}

/** A bare identifier as a key is already a string literal here. */
export interface ObjectItem {
  readonly key: Expression;
  readonly value: Expression;
}

export type Expression =
  | Traversal
  | ForExpression
  | CallExpression
  | ({ readonly range: Range } & (
      | { readonly kind: "literal"; readonly value: Value }
      | { readonly kind: "relative"; readonly source: Expression; readonly steps: readonly Step[] }
      | { readonly kind: "index"; readonly collection: Expression; readonly key: Expression }
      // `each` is evaluated for every element of `source`. The innermost "splatItem" in it stands for that element.
      | { readonly kind: "splat"; readonly source: Expression; readonly each: Expression }
      | { readonly kind: "splatItem" }
      | { readonly kind: "parentheses"; readonly inner: Expression }
      | { readonly kind: "unary"; readonly operator: "!" | "-"; readonly operand: Expression }
      | {
          readonly kind: "binary";
          readonly operator: BinaryOperator;
          readonly left: Expression;
          readonly right: Expression;
        }
      | {
          readonly kind: "conditional";
          readonly condition: Expression;
          readonly whenTrue: Expression;
          readonly whenFalse: Expression;
        }
      | { readonly kind: "tuple"; readonly items: readonly Expression[] }
      | { readonly kind: "object"; readonly items: readonly ObjectItem[] }
      // Always gives a string. Text with no sequence in it is a "literal", and `%{ if }` a "conditional" of templates.
      | { readonly kind: "template"; readonly parts: readonly Expression[] }
      // A template that is one interpolation and nothing else gives that value unconverted.
      | { readonly kind: "templateWrap"; readonly inner: Expression }
      // `%{ for }`: the strings of a tuple, concatenated.
      | { readonly kind: "templateJoin"; readonly tuple: Expression }
      // A string of the JSON syntax. It evaluates as `template()`, which throws if the text is no template.
      | { readonly kind: "jsonString"; readonly text: string; template(): Expression }
    ));

export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  readonly nameRange: Range;
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly labelRanges: readonly Range[];
  readonly body: Body;
  /** The type and the labels. */
  readonly headerRange: Range;
  readonly range: Range;
}

/** What a reader expects of a body. The JSON syntax cannot tell attributes from blocks without it. */
export interface BodyShape {
  readonly attributes: readonly string[];
  readonly required?: readonly string[];
  /** Each block type, with the names of its labels. */
  readonly blocks?: Readonly<Record<string, readonly string[]>>;
}

export interface BodyContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface Body {
  readonly syntax: "native" | "json";
  readonly range: Range;
  /** Reports whatever the shape does not name. */
  content(shape: BodyShape): BodyContent;
  /** Leaves whatever the shape does not name in `remainder`. */
  partialContent(shape: BodyShape): BodyContent & { readonly remainder: Body };
  /** Everything, as written. In the JSON syntax all of it counts as attributes. */
  everything(): BodyContent;
}
