import type { OnCachedSchema } from "../../providers/plugin/factory.js";
import type { RunResult } from "../api.js";

/**
 * Makes a plan that may take schemas from the cache. A failure stands only once the plugins have confirmed those
 * schemas. Otherwise the plan is made again, with none.
 */
export async function planOnCachedSchemas(
  plan: (onCachedSchema?: OnCachedSchema) => Promise<RunResult>,
): Promise<RunResult> {
  const checks: (() => Promise<boolean>)[] = [];
  const result = await plan((isConfirmed) => void checks.push(isConfirmed));
  if (result.status !== "failed") return result;
  const confirmed = await Promise.all(checks.map((isConfirmed) => isConfirmed()));
  return confirmed.includes(false) ? plan() : result;
}
