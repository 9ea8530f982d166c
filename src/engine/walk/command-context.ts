import type { Clock } from "../../../journal/clock.js";
import type { Configuration } from "../../config/module.js";
import type { GivenValue } from "../../config/variable-sources.js";
import type { Ancestry } from "../../graph/ancestry.js";
import type { Declarations } from "../../graph/declaration.js";
import type { Environment } from "../../system/environment.js";
import type { RunOptions, Schemas } from "../api.js";
import type { ProviderPool } from "../connections/provider-pool.js";
import type { RunSecrets } from "../modules/run-secrets.js";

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

/** All that stays the same through the walks of one command. */
export interface CommandContext extends Host {
  readonly options: RunOptions;
  readonly configuration: Configuration;
  /** The root module's, as far as they have been given or asked for. */
  readonly variables: Map<string, GivenValue>;
  readonly providers: ProviderPool;
  readonly schemas: Schemas;
  readonly declarations: Declarations;
  readonly ancestry: Ancestry;
  readonly secrets: RunSecrets;
}
