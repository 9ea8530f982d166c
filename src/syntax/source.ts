import type { Span } from "../values/secret-texts.js";

export interface SourceFile {
  /** As shown to users: relative to the root module. */
  readonly name: string;
  readonly text: string;
  /** The file gives values to variables, any of which may be secret. A snippet shows only the one that it is about. */
  readonly holdsValues?: boolean;
  /** The parts of the text to mask wherever it is shown. By default those that look like secrets are masked. */
  readonly hidden?: readonly Span[];
}

/** Offsets into the file's text. Lines and columns are worked out only when a range is shown. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}
