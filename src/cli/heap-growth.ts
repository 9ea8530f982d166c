/** A run that ends before this is too small for its heap to matter. */
const DELAY_MILLISECONDS = 2000;

/** Lets the heap grow to twice what is in use between two full collections. Left alone, V8 lets it reach four times that. */
export function growHeapSparingly(): void {
  const setGrowth = (): void => process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=100");
  setTimeout(setGrowth, DELAY_MILLISECONDS).unref();
}
