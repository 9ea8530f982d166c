import type { Configuration } from "../config/module.js";
import { commentsIn, withoutSpans } from "../config/secret-spans.js";
import { isTestFile } from "../config/tests/names.js";
import { mergedSpans, textsIn } from "../values/secret-texts.js";
import type { Value } from "../values/value.js";
import type { SecretSource } from "./secret-source.js";

/**
 * What a configuration and its root variables spell out, but for comments and whatever goes into a secret. The state
 * has no say, since an object that was imported, or stored by another tool, may hold a secret without a mark.
 */
export function publicTextsOf(
  { snapshot, root }: Configuration,
  source: SecretSource,
  variables: ReadonlyMap<string, Value>,
): string[] {
  // A test file may spell out a secret of another run.
  const own = Object.entries(snapshot.files).filter(([name]) => !isTestFile({ name }));
  const code = own.map(([name, text]) => {
    const file = { name, text };
    return withoutSpans(text, mergedSpans([...source.spansIn(file), ...commentsIn(file)]));
  });
  const values = [...variables].flatMap(([name, value]) =>
    root.module.variables.has(name) && !source.feedsSecret(`var.${name}`) ? textsIn(value) : [],
  );
  return [...code, ...values];
}
