import type { Expression, Traversal } from "../syntax/tree.js";
import type { Value } from "../values/value.js";

interface Kept {
  readonly inputs: readonly Value[];
  readonly result: Value;
  /** Set if the result came from files. */
  readonly fileView?: object;
  wasUsed: boolean;
}

/** A part that has been costly. It keeps nothing before its second evaluation, so one that has only one holds no memory. */
export interface Site {
  effort: number;
  pause: number;
  kept?: Kept;
  references?: readonly Traversal[];
}

/** What one walk has worked out: see reuse.ts. All scopes that share one must give an expression the same functions. */
export class KeptWork {
  readonly parts = new WeakMap<Expression, Site>();
  readonly calls = new WeakMap<Expression, Site>();
}
