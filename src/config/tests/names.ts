import type { SourceFile } from "../../syntax/source.js";

export const TEST_FILE = /^[^.].*\.tftest\.(?:hcl|json)$/s;

export const DEFAULT_TEST_DIRECTORY = "tests";

export const isTestFile = ({ name }: Pick<SourceFile, "name">): boolean =>
  name.endsWith(".tftest.hcl") || name.endsWith(".tftest.json");

/** `var.NAME` or `run.NAME`, as a test file means it. */
export interface TestReference {
  readonly kind: "var" | "run";
  readonly name: string;
}

/**
 * A test file's provider block runs inside the module under test, and reads the file's values and not the module's. So
 * the module gets one more variable for each such value, and this is its name.
 */
export const carrierOf = ({ kind, name }: TestReference): string => `test_${kind}__${name}`;
