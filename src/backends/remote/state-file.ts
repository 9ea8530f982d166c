import { createHash } from "node:crypto";
import { type Clock, sleep } from "../../../journal/clock.js";
import { CHANGED_MEANWHILE, type Remnant, type StateFile } from "../../store/storage.js";
import type { OpenOptions } from "../../store/store.js";
import { diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import type { RemoteState, RemoteWorkspace } from "./remote-store.js";
import { StateWriter } from "./state-writer.js";

/** A writer records the digest a moment after the state, so a mismatch is looked at again before it is believed. */
const DIGEST_ATTEMPTS = 4;
const DIGEST_PAUSE_MILLISECONDS = 500;

export const md5 = (content: Buffer | string): string => createHash("md5").update(content).digest("hex");

/** Refuses a state that is not the one that was written last, as Terraform does. */
export async function readVouchedState(remote: RemoteWorkspace, clock: Clock): Promise<RemoteState | undefined> {
  for (let attempt = 1; ; attempt++) {
    const [found, digest] = await Promise.all([remote.read(), remote.digest?.()]);
    const actual = found && md5(found.content);
    if (digest === undefined || digest === actual) return found;
    if (attempt === DIGEST_ATTEMPTS) {
      fail(
        "The state is not the one that was written last",
        `${remote.name} ${actual ? `has the digest ${actual}` : "is missing"}, but the DynamoDB table records ${digest}. It was replaced or removed by hand, or the store is behind.
Put the newest state back; "cairn state restore" does so if cairn wrote it. If this one is meant, add -keep=file, or delete the table's item whose LockID ends in "-md5".`,
      );
    }
    await sleep(clock, DIGEST_PAUSE_MILLISECONDS * attempt);
  }
}

export async function stateFileOf(
  remote: RemoteWorkspace,
  { access, keep, repair }: OpenOptions,
  clock: Clock,
): Promise<StateFile> {
  const readAt = clock.now();
  // An audit, and each way of putting a state right, must get past a wrong digest.
  const isTrusted = access === "read" || keep !== undefined || repair !== undefined;
  const found = await (isTrusted ? remote.read() : readVouchedState(remote, clock));
  const recorded = isTrusted && access === "write" ? await remote.digest?.() : undefined;
  const writer = new StateWriter(remote, found?.version);
  return {
    name: remote.name,
    content: found?.content,
    readAt,
    hasWrongDigest: recorded !== undefined && recorded !== (found && md5(found.content)),
    async write(pieces) {
      if (!(await writer.write([...pieces].join("")))) throw new Error(CHANGED_MEANWHILE);
    },
  };
}

/** The earlier states that a store keeps. Those that cairn cannot read come without content. */
export async function* earlierStatesOf(remote: RemoteWorkspace): AsyncGenerator<Remnant> {
  const unread = (reason: string): Remnant => ({
    kind: "server",
    name: `earlier states at ${remote.name}`,
    advice: reason,
  });
  try {
    const ids = await remote.earlierVersions?.();
    if (!ids)
      yield unread("Only the server's operator can erase what it keeps of them, in its files, logs and backups.");
    for (const id of ids ?? []) {
      const found = await remote.readVersion?.(id);
      const advice = "cairn never deletes an earlier state. Delete that version once you need it no more.";
      if (found) yield { kind: "state_version", name: `${remote.name}, version ${id}`, content: found.content, advice };
    }
  } catch (caught) {
    yield unread(
      diagnosticsOf(caught)
        .map(({ detail }) => detail)
        .join("\n"),
    );
  }
}
