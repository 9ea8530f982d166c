import type { DebugProtocol } from "@vscode/debugprotocol";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { Breakpoint, Breakpoints } from "../breakpoints.js";
import { firstLineOf } from "../source-lines.js";

export interface RequestedBreakpoint {
  /** Throws a DiagnosticError if there is no such place. */
  site(): Breakpoint["site"] | Promise<Breakpoint["site"]>;
  readonly condition?: string;
}

/** An editor always sends a whole set: a file's breakpoints, those by address, or those on failures. */
export class BreakpointSets {
  readonly #sets = new Map<string, readonly number[]>();

  constructor(private readonly breakpoints: Breakpoints) {}

  /** Lines count from 1. A breakpoint moves to the header of its block. */
  async replace(name: string, requested: readonly RequestedBreakpoint[]): Promise<DebugProtocol.Breakpoint[]> {
    const answers: DebugProtocol.Breakpoint[] = [];
    for (const request of requested) {
      try {
        const { id, site } = this.breakpoints.add(await request.site(), request.condition?.trim() || undefined);
        answers.push({
          id,
          verified: true,
          line: site === "failure" ? undefined : site.range && firstLineOf(site.range),
        });
      } catch (caught) {
        if (!(caught instanceof DiagnosticError)) throw caught;
        answers.push({ verified: false, reason: "failed", message: caught.message });
      }
    }
    for (const id of this.#sets.get(name) ?? []) this.breakpoints.delete(id);
    this.#sets.set(
      name,
      answers.flatMap(({ id }) => id ?? []),
    );
    return answers;
  }
}
