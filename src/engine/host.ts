import type { Clock } from "../../journal/clock.js";
import type { Environment } from "../system/environment.js";

/** Where a project lives, and the effects that are injected into it. */
export interface Host {
  readonly directory: string;
  readonly originalDirectory: string;
  readonly dataDirectory: string;
  readonly environment: Environment;
  readonly workspace: string;
  readonly clock: Clock;
  newId(): string;
}
