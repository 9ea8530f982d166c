/** V8 11 counts this much bytecode between two looks at a function. Its default is 67,584. */
const INTERRUPT_BUDGET = 400_000;
/** A changed flag makes V8 refuse the cached code of Node's own modules, so those are given time to load. */
const DELAY_MILLISECONDS = 80;

/**
 * Has V8 optimise only the functions that stay hot. Node 20's V8 has no middle tier, and with a few thousand objects
 * its optimiser takes as much processor time as cairn does, from the cores that the providers need. Later releases lack
 * the flag.
 */
export function optimiseSparingly(): void {
  if (!process.versions.v8.startsWith("11.")) return;
  const setBudget = (): void =>
    process.getBuiltinModule("node:v8").setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
  setTimeout(setBudget, DELAY_MILLISECONDS).unref();
}
