export const anyOf = (patterns: readonly RegExp[]): string => patterns.map(({ source }) => source).join("|");

/** Matches whole phrases only, so that none is found in a name such as `timed-out-jobs` or `idle_timeout`. */
export const phrases = (flags: string, patterns: readonly RegExp[]): RegExp =>
  new RegExp(`(?<![\\w./-])(?:${anyOf(patterns)})(?![\\w/-]|\\.\\w)`, flags);
