// Becomes store-thread.cjs. A store's connections and locks live here, so that no work of a run can delay a heartbeat.
import { parentPort } from "node:worker_threads";
import { DiagnosticError, fail } from "../../../syntax/diagnostic.js";
import { storeWaits } from "../../../system/waits.js";
import { Settings } from "../../settings/reader.js";
import type { Service, Site } from "../service.js";
import { type Destination, type FromThread, type Request, withBuffers } from "./messages.js";

interface Connection {
  readonly service: Service;
  readonly sites: Map<string | undefined, Site>;
}

const connections = new Map<number, Connection>();

const post = (message: FromThread): void => parentPort?.postMessage(message);

async function connect({ type, settings, directory }: Destination): Promise<Service> {
  const reader = new Settings(settings, process.env);
  return type === "s3"
    ? (await import("../../drivers/s3/service.js")).connectS3(reader, directory)
    : (await import("../../drivers/pg/service.js")).connectPg(reader);
}

async function perform(request: Request): Promise<unknown> {
  if (request.kind === "connect") {
    connections.set(request.connection, { service: await connect(request.destination), sites: new Map() });
    return undefined;
  }
  const { service, sites } = connections.get(request.connection) ?? fail("The backend's connection is closed");
  if (request.kind === "site") {
    const site = sites.get(request.workspace) ?? (await service.site(request.workspace));
    sites.set(request.workspace, site);
    return { name: site.name, location: site.location };
  }
  const { target, method, parameters, workspace } = request;
  const site = sites.get(workspace);
  if (method === "close") connections.delete(request.connection);
  const object: object = { service, site, lock: site?.lock, objects: site?.objects }[target] ?? {};
  return Reflect.get(object, method)?.apply(object, parameters.map(withBuffers));
}

storeWaits.subscribe((wait) => post({ wait }));

parentPort?.on("message", async ({ number, request }: { number: number; request: Request }) => {
  const outcome = await perform(request).then(
    (result) => ({ result }),
    (caught: unknown) => (caught instanceof DiagnosticError ? { diagnostics: caught.diagnostics } : { bug: caught }),
  );
  const site = request.kind === "call" && connections.get(request.connection)?.sites.get(request.workspace);
  post({ number, ...outcome, lock: site ? { id: site.lock.id, loss: site.lock.loss } : undefined });
});
