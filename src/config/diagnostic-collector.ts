import { type Diagnostic, diagnosticsOf, error, hasErrors, warning } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import { placeOf } from "../syntax/source.js";

/** Gathers diagnostics, so that one run reports every mistake it can find. */
export class DiagnosticCollector {
  readonly diagnostics: Diagnostic[] = [];

  get failed(): boolean {
    return hasErrors(this.diagnostics);
  }

  add(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
  }

  /** Gives undefined, so that a reader can report and give up in one statement. */
  error(summary: string, detail: string, range?: Range): undefined {
    this.diagnostics.push(error(summary, detail, range));
  }

  warning(summary: string, detail: string, range?: Range): void {
    this.diagnostics.push(warning(summary, detail, range));
  }

  /** Gives undefined if the work throws a DiagnosticError. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (caught) {
      this.add(diagnosticsOf(caught));
      return undefined;
    }
  }

  duplicate(what: string, range: Range, earlier: Range): void {
    this.error(
      `Duplicate ${what}`,
      `There is one already at ${placeOf(earlier)}. Rename or remove one of the two.`,
      range,
    );
  }

  /** Adds a declaration unless its key is taken. */
  declare<Item extends { readonly range: Range }>(
    items: Map<string, Item>,
    kind: string,
    key: string,
    item: Item,
  ): void {
    const earlier = items.get(key);
    if (earlier) this.duplicate(`${kind} "${key}"`, item.range, earlier.range);
    else items.set(key, item);
  }
}
