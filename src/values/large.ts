import type { ContainerValue, Value } from "./value.js";

/** Below this extent, doing a thing again costs about as much as remembering it. */
export const LARGE_EXTENT = 256;

export const isLarge = (value: Value): value is ContainerValue => "extent" in value && value.extent >= LARGE_EXTENT;

/** What a container shares with each copy that differs from it only in marks. Answers about it are kept under this. */
export const contentOf = (container: ContainerValue): object =>
  "items" in container ? container.items : container.entries;
