import { stringType } from "../../../values/type.js";
import { type BackendDefinition, settingsType } from "../../definition.js";

export const local: BackendDefinition = {
  settings: settingsType([stringType, "path workspace_dir"]),
  capabilities: { hasWorkspaces: true, holdsJournal: true },
  async load(settings, host) {
    const { localBackend } = await import("./local.js");
    return localBackend(host, { path: settings.text("path"), workspaceDirectory: settings.text("workspace_dir") });
  },
};
