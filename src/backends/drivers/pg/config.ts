import { leaseMilliseconds } from "../../locking/lease.js";
import type { BackendSettings } from "../../settings.js";
import { type PgServer, serverOf } from "./connection.js";

export interface PgConfig {
  readonly server: PgServer;
  readonly schema: string;
  readonly skipSchema: boolean;
  readonly skipTables: boolean;
  readonly skipIndex: boolean;
  readonly leaseMilliseconds: number;
}

export const pgConfigOf = (settings: BackendSettings): PgConfig => ({
  server: serverOf(settings),
  schema: settings.text("schema_name", "PG_SCHEMA_NAME") ?? "terraform_remote_state",
  skipSchema: settings.flag("skip_schema_creation", "PG_SKIP_SCHEMA_CREATION"),
  skipTables: settings.flag("skip_table_creation", "PG_SKIP_TABLE_CREATION"),
  skipIndex: settings.flag("skip_index_creation", "PG_SKIP_INDEX_CREATION"),
  leaseMilliseconds: leaseMilliseconds(settings.environment),
});
