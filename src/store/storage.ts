import type { Journal } from "../../journal/journal.js";
import type { Diagnostic, DiagnosticError } from "../syntax/diagnostic.js";

/** The state where other tools find it. */
export interface StateFile {
  /** For messages. */
  readonly name: string;
  /** As it was before the journal was opened. Absent where there was none. */
  readonly content: Buffer | undefined;
  /** When the reading of `content` began. */
  readonly readAt: number;
  /** The backend records the digest of another content, so it refuses this one until the file is written again. */
  readonly hasWrongDigest?: boolean;
  /**
   * Replaces the whole file at once, and may pass over the pieces more than once. Rejects with `CHANGED_MEANWHILE` if
   * another writer has replaced it since.
   */
  write(pieces: Iterable<string>): Promise<void>;
}

export const CHANGED_MEANWHILE = "somebody else changed it during this run, and it was left as it is";

/** Small texts beside the journal. Unlike its events, they can be erased. */
export interface SideFiles {
  list(): Promise<readonly string[]>;
  get(name: string): Promise<string | undefined>;
  put(name: string, text: string): Promise<void>;
  remove(name: string): Promise<void>;
}

/** Something outside the journal that may hold a secret which the journal no longer does. */
export interface Remnant {
  readonly kind: "state_version" | "shared_batch" | "side_file" | "free_pages" | "server";
  /** For messages. */
  readonly name: string;
  /** Absent where cairn cannot look inside. */
  readonly content?: Buffer;
  /** How to get rid of it, or why cairn could not. */
  readonly advice: string;
}

/** Where a workspace keeps things beside its journal. */
export interface Surroundings {
  /** The paths of the journal's file and of its spare, where it has them. */
  readonly journals: readonly string[];
  /** The path of a state that is a file on this machine. */
  readonly statePath?: string;
  /** Whether other machines keep copies of the journal. */
  readonly isShared?: boolean;
  /** The earlier states that the store keeps. */
  earlierStates?(): AsyncIterable<Remnant>;
}

/** A second copy of the main line, which each barrier waits for: the shared log, or a spare on this machine. */
export interface Replica {
  /** Resolves once the copy holds all that is committed. */
  send(): Promise<void>;
  /** Whether catching up has become long enough to be worth a snapshot. */
  readonly wantsSnapshot: boolean;
  /** Lets a new machine leave out what comes before the run that begins at this `seq`. */
  startAt(seq: number): Promise<void>;
  /** Erases the events before this `seq`, after the journal has been pruned. */
  dropBefore(seq: number): Promise<void>;
  /** Call it before a redaction is recorded. From then on no copy skips it, and no cairn that knows none reads on. */
  expectRedaction(): Promise<void>;
  /** Carries out the journal's redactions in the copy. Gives what that may have left. */
  redact(): Promise<Remnant[]>;
}

/** Why a reader's copy of a shared journal has stopped keeping up with the shared log. */
export type Lag =
  /** `since` is the last time that the copy was level with the log. */
  | { readonly kind: "unreachable"; readonly since: number; readonly reason: string }
  /** The log was restored or replaced. Only opening the store again gets past that. */
  | { readonly kind: "diverged" };

/** All that a backend opens for one workspace. The store's logic is the same over each. */
export interface Storage {
  readonly journal: Journal;
  readonly journalName: string;
  readonly file: StateFile;
  readonly sideFiles: SideFiles;
  readonly replica?: Replica;
  readonly surroundings?: Surroundings;
  readonly warnings?: readonly Diagnostic[];
  /** Why `journal` is only a stand-in that starts from the state file. Whatever asks about runs must give this instead. */
  readonly unseenJournal?: DiagnosticError;
  /** Set where `journal` is in memory, and ends with the command. */
  readonly isUnkept?: boolean;
  /** The text of `.terraform.lock.hcl`. */
  readonly providerLock?: string;
  /** The id of the lock that this process holds, if every reader of the journal can see that lock. */
  readonly lockId?: string;
  newLineage(): string;
  /** Saves a state wherever there is room, after the journal has failed. Gives its path, if that worked. */
  rescue(text: string): string | undefined;
  /** Why nothing new may start, once the lock is known to be lost. */
  lost?(): DiagnosticError | undefined;
  lag?(): Lag | undefined;
  close(): Promise<void>;
}
