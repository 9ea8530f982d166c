import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** The bundle of main.ts, as a function of `require` and a file name. With V8's cache it is not even parsed. */
export function commandIn(folder: string, cachedData?: Buffer): Script {
  const filename = join(folder, "command.js");
  return new Script(readFileSync(filename, "latin1"), { filename, cachedData });
}

/** The file of V8's code cache. It is named for the Node that wrote it, as V8's own check misses some releases. */
export const codeCacheIn = (folder: string): string =>
  join(folder, `command-${process.version}-${process.platform}-${process.arch}.cache`);
