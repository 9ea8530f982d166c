// The command line with the scrambler injected. encryption.test.ts bundles it, and runs it in place of cairn.
import { runCommandLine } from "../../src/cli/command-line.js";
import { scrambler } from "./scrambler.js";

// It is started as a wrapper, so the usual program and its script come before the command's words.
process.argv.splice(2, 2);
void runCommandLine(process, scrambler()).then(process.exit);
