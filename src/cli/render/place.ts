import type { AttributeSchema } from "../../providers/schema.js";
import { type Path, stepKey } from "../../values/path.js";
import type { PublicWords } from "../../values/public-words.js";
import type { Edit, Member } from "./pairs.js";
import { counted, type Style } from "./style.js";

// A difference is drawn as lines whose first column is that of its marker. What contains it indents them.

/** What drawing one part of a difference needs to know about its surroundings. */
export interface Place {
  readonly style: Style;
  /** The paths from here that force a replacement. */
  readonly replacePaths: readonly Path[];
  readonly showUnchanged: boolean;
  /** Whether the object is deleted or replaced. */
  readonly isDestroyed: boolean;
  /** Under a schema a null attribute is one that is not set. Elsewhere it is data. */
  readonly hasSchema: boolean;
  /** Of the nearest objects, where they are nested attributes. */
  readonly attributes?: ReadonlyMap<string, AttributeSchema>;
  readonly publicWords?: PublicWords;
}

export const placeFor = (style: Style, settings: Partial<Place> = {}): Place => ({
  style,
  replacePaths: [],
  showUnchanged: false,
  isDestroyed: false,
  hasSchema: false,
  attributes: undefined,
  publicWords: undefined,
  ...settings,
});

export function placeOf({ steps }: Member, outer: Place): Place {
  if (outer.replacePaths.length === 0) return outer;
  const inside = outer.replacePaths.filter(([first]) => first && steps.includes(stepKey(first)));
  return { ...outer, replacePaths: inside.map((path) => path.slice(1)) };
}

export function markerOf(edit: Edit, style: Style): string {
  if (edit === "same") return " ";
  return edit === "add" ? style.green("+") : edit === "remove" ? style.red("-") : style.yellow("~");
}

export const forcesReplacement = (style: Style): string => style.red(" # forces replacement");

export const indent = (lines: readonly string[], margin = "    "): string[] =>
  lines.map((line) => line && margin + line);

export const enclose = (open: string, lines: readonly string[], close: string): string[] =>
  lines.length > 0 ? [open, ...indent(lines), `  ${close}`] : [open + close];

export const hiddenNote = (count: number, noun: string, style: Style): string[] =>
  count > 0 ? [style.dim(`  # (${counted(count, `unchanged ${noun}`)} hidden)`)] : [];
