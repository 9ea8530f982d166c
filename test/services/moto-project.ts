import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { type TestContext, vi } from "vitest";
import type { Interceptor } from "../../src/engine/connections/connections.js";
import { openProject } from "../../src/engine/project.js";
import { pluginFactory } from "../../src/providers/plugin/factory.js";
import type { Provider, ProviderFactory } from "../../src/providers/provider.js";
import { commandOf, filesIn, Workspace } from "../kit/lib/workspace.mjs";
import { variable } from "./backend-stores.js";

type Cleanup = TestContext["onTestFinished"];

/** The provider with some of its members replaced. */
export const overriding = (provider: Provider, members: Partial<Provider>): Provider =>
  new Proxy(provider, {
    get(_, name) {
      const member = name in members ? members[name] : provider[name];
      return typeof member === "function" ? member.bind(provider) : member;
    },
  });

let motosStarted = 0;

/** Starts an empty moto beside the shared one, and gives its URL. */
export async function startMoto(onTestFinished: Cleanup): Promise<string> {
  const url = new URL(variable("CAIRN_TEST_AWS_ENDPOINT"));
  url.port = String(Number(url.port) + ++motosStarted);
  const env = { PATH: process.env.PATH, MOTO_IAM_LOAD_MANAGED_POLICIES: "true", AWS_EC2_METADATA_DISABLED: "true" };
  const moto = spawn(commandOf("moto_server")[0], ["-H", url.hostname, "-p", url.port], { env, stdio: "ignore" });
  const gone = once(moto, "close");
  onTestFinished(async () => {
    moto.kill("SIGKILL");
    await gone;
  });
  await vi.waitFor(() => fetch(new URL("/moto-api/", url)), { timeout: 120_000, interval: 250 });
  return url.origin;
}

/** A factory whose processes serve one run after another, since starting the AWS provider costs more than a run. */
function reusing(factory: ProviderFactory, onTestFinished: Cleanup): ProviderFactory {
  const idle: Provider[] = [];
  onTestFinished(async () => void (await Promise.all([factory.release(), ...idle.map((it) => it.shutDown())])));
  return {
    version: factory.version,
    schema: factory.schema,
    async start() {
      const provider = idle.pop() ?? (await factory.start());
      return overriding(provider, { process: undefined, shutDown: async () => void idle.push(provider) });
    },
  };
}

/** The peers' providers, by source. They need no `init`. */
function peerProviders(workspace: Workspace, onTestFinished: Cleanup): Record<string, ProviderFactory> {
  const plugins = join(variable("CAIRN_PEERS"), "plugins", "registry.terraform.io");
  const executables = filesIn([plugins], "").filter((file) => basename(file).startsWith("terraform-provider-"));
  return Object.fromEntries(
    executables.map((executable) => {
      const source = executable.split("/").slice(-6, -3).join("/");
      const factory = pluginFactory({
        source,
        version: basename(executable).split("_v")[1],
        executable,
        directory: workspace.dir,
        environment: workspace.env,
      });
      return [source, reusing(factory, onTestFinished)];
    }),
  );
}

/** A copy of a configuration, opened in this process, with the real providers and a moto of its own. */
export async function openOnMoto(source: string, onTestFinished: Cleanup, intercept?: Interceptor) {
  const workspace = new Workspace();
  onTestFinished(() => workspace.remove());
  cpSync(source, workspace.dir, { recursive: true });
  const endpoint = await startMoto(onTestFinished);
  Object.assign(workspace.env, {
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_MAX_ATTEMPTS: "2",
    AWS_ENDPOINT_URL: endpoint,
    HTTP_PROXY: endpoint,
  });
  const providers = peerProviders(workspace, onTestFinished);
  const project = openProject({
    directory: workspace.dir,
    environment: workspace.env,
    providers,
    intercept,
  });
  return { project, endpoint, directory: workspace.dir };
}

/** The provider watches a deleted queue for over two minutes. One that is gone already costs nothing. */
export async function deleteQueue(endpoint: string, { region, url }: { region: string; url: string }): Promise<void> {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: {
      authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/${region}/sqs/aws4_request`,
      "content-type": "application/x-amz-json-1.0",
      "x-amz-target": "AmazonSQS.DeleteQueue",
    },
    body: JSON.stringify({ QueueUrl: url }),
  });
  if (!response.ok) throw new Error(await response.text());
}
