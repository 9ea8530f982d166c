import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { StateFile } from "../../store/storage.js";
import type { OpenOptions } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import type { RemoteState, Site } from "./service.js";

/** A writer records the digest a moment after the state. */
const DIGEST_ATTEMPTS = 4;
const DIGEST_PAUSE_MILLISECONDS = 500;
/** These are how a state is put right. */
const REPAIRS = ["state restore", "state push"];

export const md5 = (content: Buffer | string): string => createHash("md5").update(content).digest("hex");

/** Refuses a state that is not the one that was written last, as Terraform does. */
export async function readVouchedState(site: Site): Promise<RemoteState | undefined> {
  for (let attempt = 1; ; attempt++) {
    const [found, digest] = await Promise.all([site.read(), site.digest?.()]);
    const actual = found && md5(found.content);
    if (digest === undefined || digest === actual) return found;
    if (attempt === DIGEST_ATTEMPTS) {
      fail(
        "The state is not the one that was written last",
        `${site.name} ${actual ? `has the digest ${actual}` : "is missing"}, but the DynamoDB table records ${digest}. It was replaced or removed by hand, or the store is behind.
Put the newest state back; "cairn state restore" does so if cairn wrote it. If this one is meant, add -keep=file, or delete the table's item whose LockID ends in "-md5".`,
      );
    }
    await sleep(DIGEST_PAUSE_MILLISECONDS * attempt);
  }
}

export async function stateFileOf(site: Site, { access, keep, operation }: OpenOptions): Promise<StateFile> {
  const readAt = Date.now();
  const isTrusted = access === "read" || keep !== undefined || REPAIRS.includes(operation);
  const found = await (isTrusted ? site.read() : readVouchedState(site));
  let version = found?.version;
  /** A write whose answer never came may have landed. */
  const unanswered = new Set<string>();
  return {
    name: site.name,
    content: found?.content,
    readAt,
    async write(text) {
      const digest = md5(text);
      unanswered.add(digest);
      let written = await site.write(text, version);
      if (written === undefined) {
        // A request that was sent twice is refused by its own first copy.
        const current = await site.read();
        const theirs = current && md5(current.content);
        if (theirs && unanswered.has(theirs)) written = await site.write(text, current.version);
      }
      if (written === undefined) throw new Error("somebody else changed it during this run, and it was left as it is");
      unanswered.clear();
      version = written;
    },
  };
}
