import { boolType, stringType } from "../../../values/type.js";
import { type BackendDefinition, settingsType } from "../../definition.js";

export const pg: BackendDefinition = {
  settings: settingsType(
    [stringType, "conn_str schema_name"],
    [boolType, "skip_index_creation skip_schema_creation skip_table_creation"],
  ),
  capabilities: { hasWorkspaces: true, holdsJournal: true },
  async load(settings, host, type) {
    const { pgConfigOf } = await import("./config.js");
    // The thread reads the settings again. Reading them here reports a mistake before anything connects.
    pgConfigOf(settings);
    const { backendInThread } = await import("../../remote/thread/proxy.js");
    return backendInThread(type, settings, host);
  },
};
