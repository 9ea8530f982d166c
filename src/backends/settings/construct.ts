import type { Backend } from "../../store/store.js";
import { localBackend } from "../drivers/local/local.js";
import type { Folders } from "../remote/journals.js";
import type { Service } from "../remote/service.js";
import type { BackendChoice } from "./decode.js";
import { Settings } from "./reader.js";

/** The clients are large, so each is loaded only when it is used. */
async function connectorOf(
  type: "s3" | "pg" | "http",
  { settings }: BackendChoice,
  { directory, environment }: Folders,
): Promise<() => Promise<Service>> {
  const reader = new Settings(settings, environment);
  // The http backend's lock has no heartbeat, so it needs no thread.
  if (type === "http") return (await import("../drivers/http/service.js")).httpConnector(reader);
  const { layoutOf } = await (type === "s3" ? import("../drivers/s3/layout.js") : import("../drivers/pg/layout.js"));
  layoutOf(reader);
  const { connectInThread } = await import("../remote/thread/proxy.js");
  return () => connectInThread({ type, settings, directory }, environment);
}

/** Checks the settings, and connects to nothing yet. */
export async function constructBackend(choice: BackendChoice, folders: Folders): Promise<Backend> {
  const { directory, environment } = folders;
  const settings = new Settings(choice.settings, environment);
  if (choice.type === "local") {
    return localBackend({ directory, path: settings.text("path"), workspaceDirectory: settings.text("workspace_dir") });
  }
  const { remoteBackend } = await import("../remote/backend.js");
  return remoteBackend(folders, await connectorOf(choice.type, choice, folders));
}
