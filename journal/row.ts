import { createHash, hash } from "node:crypto";
import { type JournalEvent, type RecordedEffect, SHARED_LISTS } from "./event.js";
import { ACTION_FORMAT, PLAIN_FORMAT, SHARING_FORMAT } from "./schema.js";

/** An event exactly as it is hashed, and as it is stored but for encryption. */
export interface Row {
  readonly run: string;
  readonly time: number;
  readonly name: string;
  readonly node: string | null;
  readonly address: string | null;
  readonly from: string | null;
  readonly to: string | null;
  /** These three are JSON texts. */
  readonly data: string | null;
  readonly texts: string | null;
  readonly effects: string | null;
}

export interface StoredRow extends Row {
  readonly seq: number;
  readonly hash: Buffer;
}

export interface RunLink {
  readonly mainLine: boolean;
  readonly parent: string;
}

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content);

/** The same for content that is too large to be held whole. */
export function sha256OfPieces(pieces: Iterable<string | Uint8Array>): string {
  const digest = createHash("sha256");
  for (const piece of pieces) digest.update(piece);
  return digest.digest("hex");
}

/** What a run's first event is chained to. */
export const linkSeed = ({ mainLine, parent }: RunLink): string => `${mainLine ? "main" : "side"}:${parent}`;

/** An event's hash, chained to the one before it. It leaves out `seq`, which differs between the machines that a run travels to. */
export const hashRow = (previous: string, row: Row): string =>
  sha256(
    JSON.stringify([
      previous,
      row.run,
      row.time,
      row.name,
      row.node,
      row.address,
      row.from,
      row.to,
      row.data,
      row.texts,
      row.effects,
    ]),
  );

export const toEvent = (seq: number, row: Row): JournalEvent => ({
  seq,
  run: row.run,
  time: row.time,
  name: row.name,
  node: row.node ?? undefined,
  address: row.address ?? undefined,
  from: row.from ?? undefined,
  to: row.to ?? undefined,
  data: row.data === null ? undefined : JSON.parse(row.data),
  values: row.texts === null ? undefined : JSON.parse(row.texts),
  effects: row.effects === null ? undefined : JSON.parse(row.effects),
});

/** The oldest format whose readers understand a row, its redactions aside. */
export function formatOfRow({ data, texts, effects }: Row): number {
  if (data?.includes('"chart":"action"') || effects?.includes('"kind":"owe"')) return ACTION_FORMAT;
  return texts?.includes(`"${SHARED_LISTS}":`) ? SHARING_FORMAT : PLAIN_FORMAT;
}

/** The hashes of all the stored texts that a row refers to. */
export function referencesOf(row: Row): string[] {
  const hashes: string[] = row.texts === null ? [] : Object.values(JSON.parse(row.texts));
  const effects: RecordedEffect[] = row.effects === null ? [] : JSON.parse(row.effects);
  for (const { value } of effects) if (value) hashes.push(value);
  return hashes;
}
