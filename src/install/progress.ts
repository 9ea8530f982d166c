import type { Diagnostic } from "../syntax/diagnostic.js";

/** What an installation tells its user as it goes. Texts may hold what a server said, unfiltered. */
export interface InstallReporter {
  say(line: string): void;
  warn(diagnostic: Diagnostic): void;
  /** Called for each piece that arrives. */
  downloading(what: string, receivedBytes: number, totalBytes: number | undefined): void;
}
