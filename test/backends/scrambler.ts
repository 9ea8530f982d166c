import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Encryption } from "../../journal/encryption.js";

const MAGIC = "scrambled-";

/**
 * A reversible stand-in for encryption. Like the real thing it gives other bytes each time, and it refuses what was
 * scrambled as another kind, or twice. `kinds` hears of each kind that it has scrambled.
 */
export function scrambler(kinds = new Set<string>()): Encryption {
  const xor = (bytes: Buffer, salt: number) => Buffer.from(bytes.map((byte) => byte ^ salt));
  const encrypt = (kind: string, plain: string | Buffer) => {
    if (plain.toString().startsWith(MAGIC)) throw new Error(`${kind} is scrambled twice`);
    kinds.add(kind);
    const salt = randomInt(1, 256);
    return `${MAGIC}${kind} ${salt} ${xor(Buffer.from(plain), salt).toString("hex")}`;
  };
  const decrypt = (kinds: string[], stored: string | Buffer) => {
    const [label, salt, hex] = stored.toString().split(" ");
    if (!label.startsWith(MAGIC)) return Buffer.from(stored);
    if (label === MAGIC + kinds[0]) return xor(Buffer.from(hex, "hex"), Number(salt));
    if (kinds.includes(label.slice(MAGIC.length))) return Buffer.from(stored);
    throw new Error(`${label} is read as ${kinds[0]}`);
  };
  const ofText = (kind: string, ...passing: string[]) => ({
    encrypt: (plain: string) => encrypt(kind, plain),
    decrypt: (stored: string) => decrypt([kind, ...passing], stored).toString(),
  });
  return {
    eventData: ofText("eventData"),
    values: ofText("values"),
    sideFiles: ofText("sideFiles"),
    // `show` takes a plan or a state, and tries a plan first.
    plans: ofText("plans", "state"),
    state: { encrypt: (plain) => encrypt("state", plain), decrypt: (stored) => decrypt(["state"], stored) },
    batches: {
      encrypt: (plain) => Buffer.from(encrypt("batches", plain)),
      decrypt: (stored) => decrypt(["batches"], stored),
    },
  };
}

/** Stored contents by name. */
export type Contents = Iterable<readonly [name: string, content: Buffer | string]>;

export const filesUnder = (folder: string): Contents =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [path, readFileSync(path)]);

/** The names of the contents that hold a text. Compression does not count as hiding it. */
export function holdersOf(text: string, ...sources: Contents[]): string[] {
  const unpacked = (bytes: Buffer) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes);
  return sources
    .flatMap((source) => [...source])
    .filter(([, content]) => unpacked(Buffer.from(content)).includes(text))
    .map(([name]) => name);
}
