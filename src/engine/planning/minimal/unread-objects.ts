import { objectKey, type StoredObject } from "../../../state/object.js";
import { diagnosticsOf } from "../../../syntax/diagnostic.js";
import { identical } from "../../../values/identical.js";
import type { ObjectAccess } from "../../resources/instance.js";
import { type Reading, refresh } from "../../resources/refresh.js";
import { SUCCEEDED, type Task } from "../../scheduling/task.js";

/** An object that was planned from the state. */
export interface Unread {
  readonly access: ObjectAccess;
  readonly stored: StoredObject;
  readonly known: Reading;
}

const isSameReading = (known: Reading, found: Reading): boolean =>
  !found.deferred &&
  identical(known.value, found.value) &&
  Buffer.from(known.private ?? []).equals(Buffer.from(found.private ?? [])) &&
  (known.identity && found.identity ? identical(known.identity, found.identity) : known.identity === found.identity);

/** The objects that one pass of a minimal refresh has not read. */
export class UnreadObjects {
  /** By `objectKey`. */
  readonly byKey = new Map<string, Unread>();
  /** The tasks that close ephemeral resources, in the order in which they came due. */
  readonly closings: Task[] = [];
  /** The keys of those that turned out to be needed after they were planned. */
  readonly readLate: string[] = [];
  /** A late read has found something else than the pass had planned with. */
  isRefuted = false;

  constructor(
    /** Whether the pass is to read an object before it plans it. */
    private readonly isDue: (key: string) => boolean,
  ) {}

  /** Whether a declared object is to be planned from the state. It is then noted here. */
  leave(unread: Unread): boolean {
    const { access, stored } = unread;
    const { version, identity } = access.schema;
    const key = objectKey(stored);
    // An upgrade may leave attributes for the next read to fill in, and the state would keep it as if it were whole.
    const isUpgraded =
      stored.schemaVersion !== version || (stored.identity && identity && stored.identity.version !== identity.version);
    if (isUpgraded || stored.tainted || stored.adopted || this.isDue(key)) return false;
    this.byKey.set(key, unread);
    return true;
  }

  /** A late read may go through a provider that is configured from an ephemeral resource, so that must stay open. */
  postponed(closing: Task): Task {
    const run: Task["run"] = async () => {
      this.closings.push(closing);
      return SUCCEEDED;
    };
    return { ...closing, run };
  }

  /** The task that reads an object after it was planned. One that cannot do so leaves that to the next pass. */
  lateRead({ access, stored, known }: Unread): Task {
    const key = objectKey(stored);
    return access.walk.runner.task(access.taskNode("object", key), async () => {
      // A provider as it was last configured has ended with the walk's last task.
      const found = access.connection.readerFor
        ? undefined
        : await refresh(access, known, stored.sensitivePaths).catch((caught: unknown) => void diagnosticsOf(caught));
      this.isRefuted ||= !found || !isSameReading(known, found);
      if (found) this.byKey.delete(key);
      this.readLate.push(key);
      return SUCCEEDED;
    });
  }
}
