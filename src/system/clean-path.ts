import { posix } from "node:path";

/** Normalises a path by its text alone, and drops a final slash. */
export const cleanPath = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, "");
