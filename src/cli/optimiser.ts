/** V8 11 runs 67,584 bytes of a function between two looks at it, and inlines up to 920 into one that it optimises. */
const FLAGS = "--interrupt-budget=400000 --max-inlined-bytecode-size-cumulative=200";

/**
 * Has V8 optimise only the functions that stay hot. Node 20's V8 has no middle tier, and with a few thousand objects
 * its optimiser takes as much processor time as cairn does, from the cores that the providers need. Later releases lack
 * the first flag.
 *
 * A changed flag makes V8 refuse the cached code of Node's own modules, so this comes after a command's imports.
 */
export function optimiseSparingly(): void {
  if (process.versions.v8.startsWith("11.")) process.getBuiltinModule("node:v8").setFlagsFromString(FLAGS);
}
