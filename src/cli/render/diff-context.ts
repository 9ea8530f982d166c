import type { AttributeSchema } from "../../providers/schema.js";
import { type Path, stepKey } from "../../values/path.js";
import type { PublicWords } from "../../values/public-words.js";
import type { DiffKind, Member } from "./pairs.js";
import { counted, type Style } from "./style.js";

// A difference is drawn as lines that start with their marker (+, - or ~). The enclosing value indents them.

/** What drawing one part of a difference needs to know about its surroundings. */
export interface DiffContext {
  readonly style: Style;
  /** The paths from here that force a replacement. */
  readonly replacePaths: readonly Path[];
  readonly showUnchanged: boolean;
  /** What is drawn is no difference, but one value. */
  readonly hidesMarkers?: boolean;
  /** Whether the object is deleted or replaced. */
  readonly isDestroyed: boolean;
  /** Under a schema a null attribute is one that is not set. Elsewhere it is data. */
  readonly hasSchema: boolean;
  /** The schemas of the attributes being drawn, where there are any. */
  readonly attributes?: ReadonlyMap<string, AttributeSchema>;
  readonly publicWords?: PublicWords;
}

export const diffContext = (style: Style, settings: Partial<DiffContext> = {}): DiffContext => ({
  style,
  replacePaths: [],
  showUnchanged: false,
  hidesMarkers: false,
  isDestroyed: false,
  hasSchema: false,
  attributes: undefined,
  publicWords: undefined,
  ...settings,
});

export function contextOf({ steps }: Member, outer: DiffContext): DiffContext {
  if (outer.replacePaths.length === 0) return outer;
  const inside = outer.replacePaths.filter(([first]) => first && steps.includes(stepKey(first)));
  return { ...outer, replacePaths: inside.map((path) => path.slice(1)) };
}

export function markerOf(kind: DiffKind, { style, hidesMarkers }: Pick<DiffContext, "style" | "hidesMarkers">): string {
  if (kind === "same" || hidesMarkers) return " ";
  return kind === "add" ? style.green("+") : kind === "remove" ? style.red("-") : style.yellow("~");
}

export const forcesReplacement = (style: Style): string => style.red(" # forces replacement");

export const indent = (lines: readonly string[], margin = "    "): string[] =>
  lines.map((line) => line && margin + line);

export const enclose = (open: string, lines: readonly string[], close: string): string[] =>
  lines.length > 0 ? [open, ...indent(lines), `  ${close}`] : [open + close];

export const hiddenNote = (count: number, noun: string, style: Style): string[] =>
  count > 0 ? [style.dim(`  # (${counted(count, `unchanged ${noun}`)} hidden)`)] : [];
