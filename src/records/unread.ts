import type { NewEvent } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { packAddresses, unpackAddresses } from "../plan/packed-addresses.js";
import { type RecordedEvent, runEvent } from "./events.js";

/** The record of the objects that a minimal refresh has not read. */
export const unreadEvent = (addresses: readonly string[]): NewEvent =>
  runEvent("refresh.limited", { objects: addresses.length }, { addresses: JSON.stringify(packAddresses(addresses)) });

export const unreadIn = (journal: Journal, { values }: RecordedEvent<"refresh.limited">): string[] =>
  values?.addresses ? unpackAddresses(JSON.parse(journal.value(values.addresses))) : [];
