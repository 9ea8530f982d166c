/**
 * What readers may ask of a state, so that they keep no lists of states.
 * - "working": the node waits for a provider or a provisioner.
 * - "inFlight": a write's intent is recorded, and the write is under way. A kill leaves it in doubt.
 * - "underWay": a write or a read has begun and not ended. A pause waits for these nodes.
 * - "open": a write's intent is recorded and its outcome is not, so it is in flight or in doubt.
 * - "done": the node has had its effect, and no resume repeats it.
 * - "failed": the node has ended without its result, by its own error or because it was skipped.
 */
export type Tag = "working" | "inFlight" | "underWay" | "open" | "done" | "failed";
