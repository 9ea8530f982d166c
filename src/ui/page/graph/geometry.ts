import { least } from "d3-array";
import type { Box, Point } from "./arrange.js";
import type { Item } from "./tree.js";

/** An item of the tree, with the box that it is drawn in. */
export interface Placed extends Box {
  readonly item: Item;
  readonly depth: number;
  readonly isOpen: boolean;
}

export const HEADING_HEIGHT = 36;

export const overlap = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export const contains = (outer: Box, { x, y, width, height }: Box): boolean =>
  x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;

/** The part that takes the cursor: an open group's heading, or else the whole card. */
export const handleOf = (placed: Placed): Box =>
  placed.isOpen ? { ...placed, width: Math.min(placed.width, 200), height: HEADING_HEIGHT } : placed;

/** The closest card in a direction. Straying sideways counts for more than distance. */
export function nextInDirection(all: readonly Placed[], from: Placed, direction: Point): Placed | undefined {
  const ahead = ({ x, y }: Point): number => (x - from.x) * direction.x + (y - from.y) * direction.y;
  const aside = ({ x, y }: Point): number => Math.abs((x - from.x) * direction.y + (y - from.y) * direction.x);
  return least(
    all.filter((other) => ahead(other) > 1),
    (other: Placed) => ahead(other) + 2 * aside(other),
  );
}

/** A curve that leaves and meets each point level. */
export function curveThrough(points: readonly Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x},${y}`;
    const middle = (previous.x + x) / 2;
    return `C${middle},${previous.y} ${middle},${y} ${x},${y}`;
  });
  return parts.join("");
}
