/** What a run's exit status tells a pipeline. */
export const EXIT = { done: 0, failed: 1, changesPresent: 2, inDoubt: 3, deferred: 4 } as const;
