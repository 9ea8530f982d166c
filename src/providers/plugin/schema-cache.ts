import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/environment.js";
import { type SchemaIndex, schemaIndex } from "./schema-index.js";

export interface SchemaCache {
  read(): SchemaIndex | undefined;
  write(schema: SchemaIndex): void;
}

/** Raise this when the index changes its layout. */
const FORMAT = 5;
const DIGEST_BYTES = 32;
/**
 * Smaller plugins are not cached. They answer quickly, and may be scripts that stay the same when their code changes.
 */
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
  // A cache file starts with this digest, so it is ignored for another binary or environment, or if it is damaged.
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

/** Variables that describe the CI job, the shell or the terminal, or that are meant for the engine. */
const SURROUNDINGS =
  /^(?:ACTIONS|AGENT|ATLANTIS|BITBUCKET|BUILD|BUILDKITE|CI|CIRCLE|CODEBUILD|DRONE|GIT|GITHUB|GITLAB|JENKINS|JOB|RUN|RUNNER|SSH|SYSTEM|TERM|TF_CLI_ARGS|TF_VAR|TMUX|TRAVIS|XDG)_|^(?:_|COLUMNS|HOSTNAME|JOURNAL_STREAM|LINES|OLDPWD|PWD|SHLVL|TEMP|TMP|TMPDIR|TMUX|WINDOWID)$/;
const ID_OR_CREDENTIAL = /(?:^|_)(?:CREDENTIALS?|EXPIRATION|ID|KEY|NUMBER|PASSWORD|PID|SECRET|SHA|TOKEN)(?:_|$)/;

/**
 * The part of the environment that a schema may depend on, as a cache key. Some variables get a new value in every job
 * or shell. For those the key has only whether they are set, which can make a required argument optional.
 */
function schemaEnvironment(environment: Environment): string {
  const entries = Object.entries(environment).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return [JSON.stringify([name, SURROUNDINGS.test(name) || ID_OR_CREDENTIAL.test(name) ? value !== "" : value])];
  });
  return entries.sort().join();
}
