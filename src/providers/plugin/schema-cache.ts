import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/environment.js";
import { schemaEnvironment } from "./schema-environment.js";
import { type SchemaIndex, schemaIndex } from "./schema-index.js";

export interface SchemaCache {
  read(): SchemaIndex | undefined;
  write(schema: SchemaIndex): void;
}

/** Raise this when the index changes its layout. */
const FORMAT = 2;
const DIGEST_BYTES = 32;
/** A smaller plugin gives its schema in a moment. It may also be a script, which says nothing of the code that it runs. */
const SMALLEST_CACHED_BYTES = 64 * 2 ** 20;

/** A cache only saves time, so whatever goes wrong with it counts as a miss. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * The cached schema of a large binary as it is now, in this environment. Binaries are too large to hash on each run,
 * but no write to a file leaves its change time as it was.
 */
export function schemaCache(directory: string, executable: string, environment: Environment): SchemaCache | undefined {
  const binary = attempt(() => ({ path: realpathSync(executable), ...statSync(executable, { bigint: true }) }));
  if (!binary || binary.size < SMALLEST_CACHED_BYTES) return undefined;
  const stamp = [
    FORMAT,
    binary.dev,
    binary.ino,
    binary.size,
    binary.mtimeNs,
    binary.ctimeNs,
    schemaEnvironment(environment),
  ].join(" ");
  const file = join(directory, `${createHash("sha256").update(binary.path).digest("hex")}.schema`);
  // A file starts with this, which no other binary, environment or content can match.
  const seal = (encoded: Uint8Array): Buffer => createHash("sha256").update(`${stamp}\n`).update(encoded).digest();
  return {
    read: () =>
      attempt(() => {
        const content = readFileSync(file);
        const encoded = content.subarray(DIGEST_BYTES);
        return seal(encoded).equals(content.subarray(0, DIGEST_BYTES)) ? schemaIndex.decode(encoded) : undefined;
      }),
    write(schema) {
      const encoded = schemaIndex.encode(schema);
      const temporary = `${file}.${randomUUID()}`;
      attempt(() => {
        mkdirSync(directory, { recursive: true, mode: 0o700 });
        writeFileSync(temporary, Buffer.concat([seal(encoded), encoded]));
        renameSync(temporary, file);
      });
      attempt(() => rmSync(temporary, { force: true }));
    },
  };
}
