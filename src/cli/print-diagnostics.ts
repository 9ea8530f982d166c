import type { Diagnostic } from "../syntax/diagnostic.js";
import type { BufferedOutput } from "./output.js";
import { type Program, withInitAdviceFor } from "./program.js";
import { renderDiagnostics } from "./render/diagnostic.js";
import type { Style } from "./render/style.js";

interface Terminal {
  readonly stdout: BufferedOutput;
  readonly stderr: BufferedOutput;
  readonly style: Style;
  readonly program: Program;
  readonly compactWarnings: boolean;
}

/** Warnings go to standard output and errors to standard error, as Terraform's do. */
export function printDiagnostics(
  found: readonly Diagnostic[],
  { stdout, stderr, style, program, compactWarnings }: Terminal,
  warningsTo: BufferedOutput = stdout,
): void {
  for (const [severity, output] of [["warning", warningsTo] as const, ["error", stderr] as const]) {
    const chosen = found.filter((it) => it.severity === severity).map((it) => withInitAdviceFor(program, it));
    if (chosen.length === 0) continue;
    void stdout.flush();
    output.line(renderDiagnostics(chosen, style, { width: output.stream.columns || undefined, compactWarnings }));
    void output.flush();
  }
}
