// The page in the browser imports this file too, so it imports nothing but the charts.
import { hasTag } from "../../machines/charts.js";

/** A node's state once its run was killed. Nothing recorded how a write in flight ended, so that write is in doubt. */
export const stateAfterKill = <State extends string>(state: State): State | "inDoubt" =>
  hasTag(state, "inFlight") ? "inDoubt" : state;
