/** V8 11 counts this much bytecode between two looks at a function. Its default is 67,584. */
const INTERRUPT_BUDGET = 400_000;
/** A changed flag makes V8 refuse the cached code of Node's own modules, so those are given time to load. */
const DELAY_MILLISECONDS = 80;
const LARGE_SOURCE_CHARACTERS = 50_000;

let isDue = false;
let charactersRead = 0;

function setBudget(): void {
  if (isDue) process.getBuiltinModule("node:v8").setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
  isDue = false;
}

/**
 * Has V8 optimise only the functions that stay hot. Node 20's V8 has no middle tier, and with a few thousand objects
 * its optimiser takes as much processor time as cairn does, from the cores that the providers need. Later releases lack
 * the flag.
 */
export function optimiseSparingly(): void {
  if (!process.versions.v8.startsWith("11.")) return;
  isDue = true;
  setTimeout(setBudget, DELAY_MILLISECONDS).unref();
}

/** No timer fires while a configuration is parsed, and a large one makes much code hot that is never run again. */
export function noteSourceRead(characters: number): void {
  charactersRead += characters;
  if (charactersRead > LARGE_SOURCE_CHARACTERS) setBudget();
}
