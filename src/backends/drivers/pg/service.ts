import { sha256 } from "../../../../journal/row.js";
import type { ObjectStore, Service, Site } from "../../remote/service.js";
import type { Settings } from "../../settings/reader.js";
import { Database } from "./database.js";
import { layoutOf } from "./layout.js";
import { AdvisoryLock } from "./lock.js";
import { IS_PLACEHOLDER } from "./placeholder.js";

function objectsOf(database: Database, workspace: string): ObjectStore {
  const insert = `INSERT INTO ${database.journal} VALUES ($1, $2, $3) ON CONFLICT (workspace, name)`;
  const from = `FROM ${database.journal} WHERE workspace = $1`;
  return {
    get: async (name) =>
      (await database.read<{ data: Buffer }>(`SELECT data ${from} AND name = $2`, workspace, name))[0]?.data,
    async put(name, content) {
      await database.write(`${insert} DO UPDATE SET data = $3`, workspace, name, content);
    },
    create: async (name, content) => (await database.write(`${insert} DO NOTHING`, workspace, name, content)) > 0,
    async list(prefix, after = "") {
      const sql = `SELECT name ${from} AND name >= $2 AND starts_with(name, $2) AND name > $3 ORDER BY name`;
      return (await database.read<{ name: string }>(sql, workspace, prefix, after)).map(({ name }) => name);
    },
    async remove(name) {
      await database.write(`DELETE ${from} AND name = $2`, workspace, name);
    },
  };
}

function siteOf(database: Database, workspace: string): Site {
  const { states, layout } = database;
  const name = `${layout.connection.place} (schema ${layout.schema}, workspace ${workspace})`;
  return {
    name,
    location: name,
    lock: new AdvisoryLock(database, workspace),
    objects: objectsOf(database, workspace),
    async read() {
      const sql = `SELECT coalesce(data, '') AS data FROM ${states} WHERE name = $1 AND NOT ${IS_PLACEHOLDER}`;
      const [row] = await database.read<{ data: string }>(sql, workspace);
      return row && { content: Buffer.from(row.data), version: sha256(row.data) };
    },
    async write(text, version) {
      const current = "encode(sha256(convert_to(coalesce(data, ''), 'UTF8')), 'hex')";
      const changed = await (version === undefined
        ? database.write(
            `INSERT INTO ${states} (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2 WHERE ${IS_PLACEHOLDER}`,
            workspace,
            text,
          )
        : database.write(
            `UPDATE ${states} SET data = $2 WHERE name = $1 AND ${current} = $3`,
            workspace,
            text,
            version,
          ));
      return changed > 0 ? sha256(text) : undefined;
    },
    async remove() {
      await database.write(`DELETE FROM ${states} WHERE name = $1`, workspace);
    },
  };
}

export function connectPg(settings: Settings): Service {
  const database = new Database(layoutOf(settings));
  const names = `SELECT name FROM ${database.states} WHERE NOT ${IS_PLACEHOLDER}`;
  return {
    site: async (workspace) => siteOf(database, workspace),
    workspaces: async () => (await database.read<{ name: string }>(names)).map(({ name }) => name),
    close: async () => database.close(),
  };
}
