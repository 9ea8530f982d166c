import { formatTarget, parseTarget } from "../config/address-text.js";
import type { History } from "../history/history.js";
import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";

const KEY = /\[(\d+|\*|"(\\.|[^"\\])*")\]/g;

export const withoutKeys = (address: string): string => address.replace(KEY, "");

const insideModules = (address: string): string => withoutKeys(address).replace(/^(module\.[^.]+(\.|$))*/, "");

const namesValue = (address: string): boolean =>
  /^(var|local|output|check|provider)(\.|$)/.test(insideModules(address));

/** Whether a recorded address is an instance's, and not that of a named value, a provider, a call or a whole block. */
export const namesResource = (address: string): boolean =>
  !namesValue(address) && /^[^ ]+$/.test(insideModules(address));

/** The journal has the transitions of these, and none of their values. */
export const namesUnstoredValue = (address: string): boolean => namesValue(address) && !address.startsWith("output.");

export const compareAddresses = new Intl.Collator("en", { numeric: true }).compare;

/** What a user typed, as the journal spells it. */
export function spelled({ journal }: History, text: string): string {
  if (journal.addressesWithin(text).length > 0 || /^provider(\.|$)/.test(insideModules(text))) return text;
  // A named value is one node for all instances of its module.
  return namesValue(text) ? withoutKeys(text) : formatTarget(parseTarget(text));
}

export function failUnknown({ journal }: History, address: string): never {
  const advice = didYouMean(address, journal.addresses("")).trim() || '"cairn log" shows every address that it has.';
  return fail(`The journal knows nothing of ${address}`, advice);
}
