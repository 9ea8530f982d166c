import { channel } from "node:diagnostics_channel";
import { JOURNAL_WAIT_CHANNEL, type JournalWait } from "../../journal/busy.js";
import type { NewEvent } from "../../journal/event.js";

/** Tells whoever shows a run what it is waiting for. Nothing here is journalled, since the journal is what it waits for. */
class Notices<Notice> {
  readonly #channel;

  constructor(name: string) {
    this.#channel = channel(name);
  }

  publish(notice: Notice): void {
    this.#channel.publish(notice);
  }

  /** The result ends the subscription. */
  subscribe(listener: (notice: Notice) => void): () => void {
    const hear = (notice: unknown): void => listener(notice as Notice);
    this.#channel.subscribe(hear);
    return () => void this.#channel.unsubscribe(hear);
  }
}

export interface StoreWait {
  readonly store: string;
  readonly seconds: number;
  readonly limitSeconds: number;
}

/** A remote store has not answered for a while. */
export const storeWaits = new Notices<StoreWait>("cairn:store-wait");

/** Another program has held a lock on a journal's database for a while. */
export const journalWaits = new Notices<JournalWait>(JOURNAL_WAIT_CHANNEL);

/** A node's call is held back until its intent is durable, or is held back no longer. */
export const heldCalls = new Notices<{ readonly node: string; readonly isHeld: boolean }>("cairn:held-call");

/** A minimal refresh keeps this event from the journal until its plan stands, and drops it if it plans again. */
export const heldEvents = new Notices<NewEvent>("cairn:held-event");
