import { resumableRuns, type State } from "../state/state.js";

const PREFIX = "secret-";

const encoded = (text: string): string => Buffer.from(text).toString("hex");

const prefixOf = (run: string): string => `${PREFIX}${encodeURIComponent(run)}.`;

/** A secret's name on the sideFiles. Secrets never enter the database, where erasing could not be promised. */
export const secretName = (run: string, name: string): string => prefixOf(run) + encoded(name);

/** The secrets that no resume can need any more. */
export function spentSecrets(names: readonly string[], state: State): string[] {
  const live = resumableRuns(state).map(prefixOf);
  return names.filter((name) => name.startsWith(PREFIX) && !live.some((prefix) => name.startsWith(prefix)));
}
