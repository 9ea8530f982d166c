import { heapWording } from "../values/heap.js";
import { LIMITS, type LimitName, type Wording, wordingOf } from "../values/limits.js";
import { hasRoomFor, LimitError, metered } from "../values/meter.js";
import { type Diagnostic, DiagnosticError, error } from "./diagnostic.js";
import type { Range } from "./source.js";

export function refusal([summary, rule, wayOut]: Wording, range?: Range): Diagnostic {
  const detail = `${rule.charAt(0).toUpperCase()}${rule.slice(1)}. That is a limit of cairn's. ${wayOut}`;
  return { ...error(summary, detail, range), isLimit: true };
}

export function refusePast(name: LimitName, range?: Range): never {
  throw new DiagnosticError([refusal(wordingOf(name), range)]);
}

/** About what each unit of extent takes while a value is sent to a provider, recorded and shown. */
const BYTES_OF_A_STORED_VALUE = 400;

/** Refuses a part of what is to go to a provider or into the state, given the extents of the whole so far and of the part. */
export function requireStorable(whole: number, part: number, range: Range): void {
  if (whole > LIMITS.storedSize) refusePast("storedSize", range);
  requireRoom(BYTES_OF_A_STORED_VALUE * part, range);
}

/** Refuses to begin a step that would take more memory than is left. */
export function requireRoom(bytes: number, range?: Range): void {
  if (!hasRoomFor(bytes)) throw new DiagnosticError([refusal(heapWording(), range)]);
}

/** The same for reading a file. */
export function requireRoomToRead(name: string, bytes: number): void {
  if (!hasRoomFor(bytes)) refuseToRead(name, heapWording());
}

export function refuseToRead(name: string, wording: Wording): never {
  throw new DiagnosticError([{ ...refusal(wording), summary: `Cannot read ${name}` }]);
}

/** Gives the bytes of a file, once it is certain that they can become a string. */
export function toDecode(name: string, bytes: Buffer | undefined, limit: "fileBytes" | "stateBytes"): Buffer {
  if (!bytes || bytes.length > LIMITS[limit]) refuseToRead(name, wordingOf(limit));
  requireRoomToRead(name, 2 * bytes.length);
  return bytes;
}

/** As `metered`, but throws a DiagnosticError. `place` is asked once the work has stopped. */
export function withinLimits<Result>(work: () => Result, place: () => Range | undefined): Result {
  try {
    return metered(work);
  } catch (caught) {
    throw caught instanceof LimitError ? new DiagnosticError([refusal(caught.wording, place())]) : caught;
  }
}
