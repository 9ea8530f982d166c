import { fail } from "../syntax/diagnostic.js";

export interface SizeLimit {
  readonly bytes: number;
  readonly text: string;
}

/** Each limit applies to the download, and again to what it unpacks to. */
export const PROVIDER_LIMIT: SizeLimit = { bytes: 4 * 2 ** 30, text: "4 GiB" };
export const MODULE_LIMIT: SizeLimit = { bytes: 2 ** 30, text: "1 GiB" };

export const tooLarge = (what: string, limit: SizeLimit): never =>
  fail("Too large to install", `${what} is larger than the limit of ${limit.text}.`);
