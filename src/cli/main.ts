import { runCommandLine } from "./command-line.js";
import { showStoreWaits } from "./progress/store-waits.js";

showStoreWaits((line) => process.stderr.write(`${line}\n`));
void runCommandLine(process).then(process.exit);
