import { defineProvider, type ProviderFactory, toNative } from "../../src/index.js";
import { plainObject } from "../../src/providers/defined/resource.js";
import { type ApplyRequest, type Provider, ProviderLost } from "../../src/providers/provider.js";
import { error } from "../../src/syntax/diagnostic.js";
import { objectType, stringType } from "../../src/values/type.js";
import type { Cloud, Thing } from "./cloud.js";

/**
 * "partial" does the write and reports an error. A lost call has no answer, and may have had its effect. A create that
 * has "timedOut" has had its effect, and answers with an error and no object.
 */
export type Mishap = "refused" | "partial" | "lostBefore" | "lostAfter" | "timedOut";

export const TIME_OUT = error("Mishap", "The call timed out.");

export interface Write {
  readonly action: "create" | "update" | "delete";
  readonly thing: Thing;
}

/** What lies between the engine and the cloud. */
export interface Network {
  delay(): Promise<void>;
  mishap(call: "read" | "write"): Mishap | undefined;
  /** Hears of each write as the engine makes the call. */
  onWrite(write: Write): void;
}

const attributes = {
  id: { type: "string", computed: true },
  keys: { type: { list: "string" }, computed: true },
  name: { type: "string", required: true, forcesReplacement: true },
  generation: { type: "number", forcesReplacement: true },
  needs: { type: { list: "string" }, forcesReplacement: true },
  container: { type: "string", forcesReplacement: true },
  setting: { type: "number" },
  uses: { type: { list: "string" } },
} as const;

const TYPES = ["sim_thing", "sim_named", "sim_batched"];
const IDENTITY = { version: 0, type: objectType([["name", stringType]]), requiredForImport: ["name"] };

/** What all of the provider's types have for settling a create in doubt. */
export type Aid = "nothing" | "find" | "idempotency keys";

function flawlessProvider(cloud: Cloud, aid: Aid): ProviderFactory {
  const through =
    (handler) =>
    (...given) => {
      const { via } = given.at(-1).client;
      cloud.require(via ? [via] : [], "a call through the gateway");
      return handler(given[0], given.at(-1));
    };
  const idempotent = aid === "idempotency keys";
  const resource = {
    attributes,
    idempotent,
    create: through((wanted, { idempotencyKey }) =>
      idempotent ? cloud.createOnce(wanted, idempotencyKey) : cloud.create(wanted),
    ),
    find: aid === "find" ? through(({ name }) => cloud.named(name).map(({ id }) => id)) : undefined,
    update: through((wanted) => cloud.update(wanted)),
    delete: through((existing) => cloud.delete(existing)),
    read: through(({ id }) => cloud.things.get(id) ?? null),
    import: (id) => ({ id, name: "" }),
  };
  const lookUp = ({ needs }) => {
    cloud.require(needs ?? [], "look up");
    return { found: needs ?? [] };
  };
  const found = { type: { list: "string" }, computed: true } as const;
  return defineProvider({
    settings: { via: { type: "string" } },
    configure: (settings) => settings,
    resources: Object.fromEntries(TYPES.map((type) => [type, resource])),
    dataSources: { sim_thing: { attributes: { needs: attributes.needs, found }, read: through(lookUp) } },
    cascadeRules: TYPES.map(
      (type) => `cascade {\n child = "${type}"\n container = "sim_thing"\n match = { container = "id" }\n}`,
    ).join("\n"),
  });
}

function writeOf({ prior, planned }: ApplyRequest): Write {
  const action = planned.value.kind === "null" ? "delete" : prior.kind === "null" ? "create" : "update";
  return { action, thing: plainObject(action === "delete" ? prior : planned.value) };
}

function overNetwork(provider: Provider, cloud: Cloud, network: Network): Provider {
  const lost = () => new ProviderLost([error("Mishap", "The connection broke.")], true);
  const diagnostics = [error("Mishap", "The cloud reported an error.")];
  const apply: Provider["apply"] = async (request) => {
    const write = writeOf(request);
    network.onWrite(write);
    const mishap = network.mishap("write");
    await network.delay();
    if (mishap === "lostBefore") throw lost();
    if (mishap === "refused" || (mishap === "partial" && write.action === "delete"))
      return { value: request.prior, diagnostics };
    const reply = await provider.apply(request);
    await network.delay();
    if (mishap === "lostAfter") throw lost();
    if (mishap === "timedOut" && write.action === "create") return { value: request.prior, diagnostics: [TIME_OUT] };
    return mishap === "partial" ? { ...reply, diagnostics } : reply;
  };
  const applyAll = async (requests: readonly ApplyRequest[]) => {
    const replies = requests.map(apply);
    await Promise.allSettled(replies);
    return Promise.all(replies);
  };
  const unreliable = (look) => async (request) => {
    await network.delay();
    if (network.mishap("read")) throw lost();
    return look(request);
  };
  return {
    ...provider,
    apply,
    batching: (type) => (type === "sim_batched" ? { size: 3, waitMilliseconds: 40, apply: applyAll } : undefined),
    read: unreliable(provider.read),
    list: unreliable(provider.list),
    readData: unreliable(provider.readData),
    import: (type, by) =>
      provider.import(type, "id" in by ? by : { id: cloud.named(toNative(by.identity).name).at(-1)?.id ?? "none" }),
  };
}

/** `sim_named` has an identity, by which a create in doubt can be looked for. `sim_batched` is written in batches. */
export function simulatedProvider(cloud: Cloud, aid: Aid, network: Network): ProviderFactory {
  const factory = flawlessProvider(cloud, aid);
  return {
    ...factory,
    async schema() {
      const schema = await factory.schema();
      const managed = new Map(TYPES.map((type) => [type, schema.managed.get(type)]));
      return { ...schema, managed: managed.set("sim_named", { ...managed.get("sim_named"), identity: IDENTITY }) };
    },
    start: async () => overNetwork(await factory.start(), cloud, network),
  };
}
