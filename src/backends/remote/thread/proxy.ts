import { DiagnosticError, diagnosticsOf } from "../../../syntax/diagnostic.js";
import type { Environment } from "../../../system/environment.js";
import type { Service, Site } from "../service.js";
import { type Destination, type LockStatus, type Reply, type Targets, withBuffers } from "./messages.js";
import { StoreThread } from "./store-thread.js";

type Call = (target: keyof Targets, method: string, parameters: unknown[]) => Promise<Reply>;

function resultOf(reply: Reply): unknown {
  if (reply.diagnostics) throw new DiagnosticError(reply.diagnostics);
  if ("bug" in reply) throw reply.bug;
  return withBuffers(reply.result);
}

function methodsOf<Target extends keyof Targets, Name extends keyof Targets[Target] & string>(
  call: Call,
  target: Target,
  names: readonly Name[],
): Pick<Targets[Target], Name> {
  const methods = names.map((name) => [
    name,
    (...parameters: unknown[]) => call(target, name, parameters).then(resultOf),
  ]);
  return Object.fromEntries(methods);
}

function siteOver(names: Pick<Site, "name" | "location">, send: Call): Site {
  let status: LockStatus = {};
  const call: Call = async (...parts) => {
    const reply = await send(...parts);
    status = reply.lock ?? status;
    return reply;
  };
  return {
    ...names,
    ...methodsOf(call, "site", ["read", "write", "remove", "prepare", "digest"]),
    objects: methodsOf(call, "objects", ["get", "put", "create", "list", "remove"]),
    lock: {
      ...methodsOf(call, "lock", ["acquire", "holder", "release", "force"]),
      get id() {
        return status.id;
      },
      get loss() {
        return status.loss;
      },
    },
  };
}

/** A service whose work is all done in the store's thread. */
export async function connectInThread(destination: Destination, environment: Environment): Promise<Service> {
  const thread = StoreThread.for(environment);
  const connection = thread.reserve();
  const callAt =
    (workspace?: string): Call =>
    (target, method, parameters) =>
      thread.send({ kind: "call", connection, workspace, target, method, parameters });
  const { workspaces, close } = methodsOf(callAt(), "service", ["workspaces", "close"]);
  try {
    resultOf(await thread.send({ kind: "connect", connection, destination }));
  } catch (caught) {
    thread.drop(connection);
    throw caught;
  }
  return {
    workspaces,
    async site(workspace) {
      const names = resultOf(await thread.send({ kind: "site", connection, workspace }));
      return siteOver(names as Pick<Site, "name" | "location">, callAt(workspace));
    },
    async close() {
      // A thread that has failed has nothing left to close.
      await close().catch(diagnosticsOf);
      thread.drop(connection);
    },
  };
}
