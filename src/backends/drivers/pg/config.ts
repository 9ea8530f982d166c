import { leaseMilliseconds } from "../../locking/lease.js";
import { type BackendSettings, invalidSetting } from "../../settings.js";

const VARIABLES = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  sslmode: "PGSSLMODE",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslrootcert: "PGSSLROOTCERT",
  connect_timeout: "PGCONNECT_TIMEOUT",
  application_name: "PGAPPNAME",
};

/** cairn names every table in full, and names its sessions itself. */
const WITHOUT_EFFECT = ["search_path", "fallback_application_name", "binary_parameters"];

const DEFAULT_CONNECT_SECONDS = 20;
const KEYWORD_PAIR = /\s*(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s\\])*))/gy;

interface PgServer {
  /** Host, port and database, for messages. */
  readonly place: string;
  readonly connectionString: string;
  readonly connectionTimeoutMillis: number;
}

const malformed = (): never => invalidSetting("conn_str", "it must be a postgres:// URL, or pairs such as host=db");

function urlParameters(text: string): [string, string][] {
  try {
    const { hostname, port, pathname, username, password, searchParams } = new URL(text);
    const parts = { host: hostname.replace(/^\[|\]$/g, ""), port, dbname: pathname.slice(1), user: username, password };
    return [
      ...Object.entries(parts).map(([key, part]): [string, string] => [key, decodeURIComponent(part)]),
      ...searchParams,
    ];
  } catch {
    return malformed();
  }
}

function keywordParameters(text: string): [string, string][] {
  if (text.replace(KEYWORD_PAIR, "").trim() !== "") malformed();
  return [...text.matchAll(KEYWORD_PAIR)].map(([, key = "", quoted, bare = ""]) => [
    key,
    (quoted ?? bare).replace(/\\(.)/g, "$1"),
  ]);
}

/** Reads `conn_str` as Terraform's driver does: either of libpq's forms, over libpq's variables, with TLS unless it is turned off. */
function serverOf(settings: BackendSettings): PgServer {
  const text = settings.text("conn_str", "PG_CONN_STR") ?? "";
  const given = /^postgres(ql)?:\/\//.test(text) ? urlParameters(text) : keywordParameters(text);
  const unknown = given.find(([key]) => !Object.hasOwn(VARIABLES, key) && !WITHOUT_EFFECT.includes(key));
  if (unknown) invalidSetting("conn_str", `cairn does not support its parameter ${JSON.stringify(unknown[0])}`);
  const inherited = Object.entries(VARIABLES).map(([key, variable]) => [key, settings.environment[variable] ?? ""]);
  const {
    dbname,
    connect_timeout,
    application_name: _,
    ...rest
  }: Record<string, string> = Object.fromEntries([...inherited, ...given].filter(([, value]) => value));
  const { host = "localhost", port = "5432" } = rest;
  const sslmode = host.startsWith("/") ? "disable" : (rest.sslmode ?? "require");
  if (!["disable", "require", "verify-ca", "verify-full"].includes(sslmode)) {
    invalidSetting("conn_str", "its sslmode must be disable, require, verify-ca or verify-full");
  }
  const database = dbname ?? rest.user ?? "";
  const query = new URLSearchParams({ ...rest, host, port, sslmode, uselibpqcompat: "true" });
  return {
    place: `postgres://${host}:${port}/${database}`,
    connectionString: `postgres:///${encodeURI(database)}?${query}`,
    connectionTimeoutMillis: (Number(connect_timeout) || DEFAULT_CONNECT_SECONDS) * 1000,
  };
}

/** What the settings say of the database. Reading it loads no client. */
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
