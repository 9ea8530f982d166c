import { givesAway } from "../values/secret-texts.js";
import type { ResourceChange } from "./plan.js";

/** The id that an object is imported by, unless it is one of that object's secrets or holds one. */
export function shownImportId({ importing, before, after }: ResourceChange): string | undefined {
  const id = importing?.id;
  return id === undefined || givesAway(id, before, after) ? undefined : id;
}
