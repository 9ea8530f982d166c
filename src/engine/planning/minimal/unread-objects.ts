import { lacksAttributes } from "../../../providers/added-attributes.js";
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

/** A newer provider may leave attributes for the next read to fill in, and the state would keep their nulls as if true. */
function predatesSchema({ access, stored }: Unread): boolean {
  const { version, identity, block } = access.schema;
  if (stored.schemaVersion !== version || stored.flatAttributes) return true;
  if (stored.identity && identity && stored.identity.version !== identity.version) return true;
  return lacksAttributes(stored.attributes, block.type);
}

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
    const { stored } = unread;
    const key = objectKey(stored);
    if (stored.tainted || stored.adopted || this.isDue(key) || predatesSchema(unread)) return false;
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
      // One that differs stays unread: an interrupt keeps this pass, whose record shows no drift in it.
      if (found && isSameReading(known, found)) this.byKey.delete(key);
      else this.isRefuted = true;
      this.readLate.push(key);
      return SUCCEEDED;
    });
  }
}
