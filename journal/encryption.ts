/** Turns one kind of content into what is stored, and back. Both ways are synchronous, since SQLite's calls are. */
export interface Cipher<Written, Read = Written> {
  /** It may give other bytes each time. Nothing hashes its result. */
  encrypt(plain: Written): Written;
  /** Gives back unchanged what it does not recognise as encrypted. A missing or wrong key throws. */
  decrypt(stored: Read): Read;
}

/**
 * The one place through which content passes on its way to and from a disk or a store.
 *
 * Every hash is made from the plain content: those of the chain, of the values, of the exported state and in a plan's
 * header. So a journal verifies under any key, and two machines with one history agree on its hashes.
 *
 * What SQL must search does not pass through: an event's run, time, name, node, address and states, the kinds and keys
 * of its effects, and all hashes. Nor do the names of side files, the shared log's origin, locks' records, and
 * the backend's settings that `init` records.
 */
export interface Encryption {
  /** The `data` of each event's row. */
  readonly eventData: Cipher<string>;
  /** The journal's large texts: objects, plans' sides, configurations and snapshots. */
  readonly values: Cipher<string>;
  /** Each batch of a shared journal, after it has been compressed. */
  readonly batches: Cipher<Buffer>;
  /** Secrets, outcomes and the records of lost objects. */
  readonly sideFiles: Cipher<string>;
  /** The files of `plan -out`. */
  readonly plans: Cipher<string>;
  /** Whatever has the form of a state file: the exported state, its backups, and a rescued one. */
  readonly state: Cipher<string, Buffer>;
}

const unchanged = <Content>(content: Content): Content => content;

const PLAIN = { encrypt: unchanged, decrypt: unchanged };

export const NO_ENCRYPTION: Encryption = {
  eventData: PLAIN,
  values: PLAIN,
  batches: PLAIN,
  sideFiles: PLAIN,
  plans: PLAIN,
  state: PLAIN,
};
