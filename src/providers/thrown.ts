/** What errors are known to carry. A handler may throw anything, so nothing here is sure. */
type Thrown = Partial<Record<"name" | "message" | "code" | "status" | "statusCode" | "cause" | "errors", unknown>>;

/** What a provider's code threw, then each of its causes on a line. Names and codes often tell more than messages. */
export const describeThrown = (caught: unknown): string => linesOf(caught, new Set()).join("\nCaused by: ");

function linesOf(caught: unknown, seen: Set<unknown>): string[] {
  if (typeof caught !== "object" || caught === null) return [String(caught)];
  if (seen.has(caught)) return [];
  seen.add(caught);
  const { message, cause, errors }: Thrown = caught;
  const parts: readonly unknown[] = caught instanceof AggregateError && Array.isArray(errors) ? errors : [];
  const causes = [...parts, ...(cause === undefined ? [] : [cause])].flatMap((each) => linesOf(each, seen));
  // Node gathers its failures to connect to each address of a host in an error that has no message of its own.
  return !message && parts.length > 0 ? causes : [headline(caught), ...causes];
}

function headline(thrown: Thrown): string {
  const { name, message, code, status = thrown.statusCode } = thrown;
  const words = [name === "Error" ? "" : name, message].filter((part) => typeof part === "string" && part).join(": ");
  const notes = [
    typeof code === "string" && !words.includes(code) && code,
    // The number of a DOMException only repeats its name.
    typeof code === "number" && !(thrown instanceof DOMException) && `code ${code}`,
    typeof status === "number" && `status ${status}`,
  ].filter((note) => note);
  const said = words || "An error with no message";
  return notes.length > 0 ? `${said} (${notes.join(", ")})` : said;
}
