import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { runCommandLine } from "./command-line.js";
import { growHeapSparingly } from "./heap-growth.js";
import { showStoreWaits } from "./progress/store-waits.js";

const terminals = [0, 1, 2].filter(isatty);

function exit(status: number): never {
  // As it exits, Node restores each terminal's settings, and crashes over one that has hung up.
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  return process.exit(status);
}

// Node's warnings are for a program's authors, and new ones come with each release of Node or of a library.
process.removeAllListeners("warning");
showStoreWaits((line) => process.stderr.write(`${line}\n`));
growHeapSparingly();
void runCommandLine(process).then(exit);
