import { localBackend } from "../local.js";
import type { Folders } from "../remote/journals.js";
import type { Service } from "../remote/service.js";
import type { Backend } from "../store.js";
import type { BackendChoice } from "./decode.js";
import { Settings } from "./reader.js";

type Connector = (settings: Settings, directory: string) => () => Promise<Service>;

/** The clients are large, so each is loaded only when it is used. */
const connectors = {
  s3: async (): Promise<Connector> => (await import("../s3/service.js")).s3Connector,
  pg: async (): Promise<Connector> => (await import("../pg/service.js")).pgConnector,
  http: async (): Promise<Connector> => (await import("../http/service.js")).httpConnector,
};

/** Checks the settings, and connects to nothing yet. */
export async function constructBackend(choice: BackendChoice, folders: Folders): Promise<Backend> {
  const { directory, environment } = folders;
  const settings = new Settings(choice.settings, environment);
  if (choice.type === "local") {
    return localBackend({ directory, path: settings.text("path"), workspaceDirectory: settings.text("workspace_dir") });
  }
  const [connector, { remoteBackend }] = await Promise.all([connectors[choice.type](), import("../remote/backend.js")]);
  return remoteBackend(folders, connector(settings, directory));
}
