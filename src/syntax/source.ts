import type { Span } from "../values/secret-texts.js";

export interface SourceFile {
  /** As shown to users: relative to the root module. */
  readonly name: string;
  readonly text: string;
  /** It gives values to variables, and so a snippet shows none but the one that it is about. */
  readonly holdsValues?: boolean;
  /** What no view shows of it. Without this, a view hides what the text alone gives away as secret. */
  readonly hidden?: readonly Span[];
}

/** Offsets into the file's text. Lines and columns are worked out only when a range is shown. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}
