import { defineProvider, type ProviderFactory, toNative } from "../../../src/index.js";
import { objectType, stringType } from "../../../src/values/type.js";
import type { VirtualClock } from "../clock.js";
import { type Mishap, TIME_OUT } from "../provider.js";
import type { Random } from "../random.js";
import { type Design, isKeyed, isNamed, type Traits, WAYS, type Way } from "./design.js";
import type { Arguments, Estate, Item } from "./estate.js";

export interface Write {
  readonly action: "create" | "update" | "delete";
  readonly way: Way;
  readonly object: Arguments & { readonly id: string | null };
  readonly idempotencyKey?: string;
}

/** What lies between the engine and the estate. */
export interface Network {
  readonly clock: VirtualClock;
  readonly random: Random;
  delay(): Promise<void>;
  mishap(call: "read" | "write"): Mishap | undefined;
  onWrite(write: Write): void;
}

const HANG_MILLISECONDS = 300_000;
const READY_MILLISECONDS = 40_000;

const attributes = {
  id: { type: "string", computed: true },
  name: { type: "string", forcesReplacement: true },
  parent: { type: "string", forcesReplacement: true },
  zone: { type: "number", required: true, forcesReplacement: true },
  size: { type: "number" },
  tags: { type: { map: "string" } },
  secret: { type: "string", computed: true, sensitive: true },
  sealed: { type: "bool", computed: true },
  ready: { type: "bool", computed: true },
} as const;

const WAY_TO_LOOK: Partial<Record<Way, string>> = {
  import_id: "import_id = planned.name",
  read: "read = { id = planned.name }",
  put: "import_id = planned.name\nrepeat = true",
  import_ids: 'data "sim_ids" "near" { zone = planned.zone }\nimport_ids = data.sim_ids.near.ids',
};

/** A type that needs nothing said of it has no rule. */
function ruleFor(way: Way, { needsSealing, isSlow, lateSeconds = 0 }: Traits = {}): string {
  const lines = [
    WAY_TO_LOOK[way],
    needsSealing && "replace = !found.sealed || found.secret == null",
    isSlow && "ready = found.ready",
    lateSeconds > 10 && `shows_within = "${lateSeconds + 1}s"`,
  ].filter(Boolean);
  return lines.length ? `lookup "sim_${way}" {\n${lines.join("\n")}\n}\n` : "";
}

/** A look fails, or hangs for minutes and then fails. */
async function unreliable<Answer>(network: Network, answer: () => Answer): Promise<Answer> {
  const mishap = network.mishap("read");
  await (mishap === "timedOut" ? network.clock.sleep(HANG_MILLISECONDS) : network.delay());
  if (mishap) throw new Error("the look has failed");
  return answer();
}

/** The handlers of one type. Its create is several calls, and can be cut off between any two. */
function resourceOf(way: Way, traits: Traits, estate: Estate, network: Network) {
  const { clock, random } = network;
  const seen = (item: Item) => ({
    ...item,
    ready: estate.isReady(item),
    secret: traits.hidesSecret ? undefined : "s3cr3t",
  });

  function begin(wanted: Arguments, key: string): Item {
    const earlier = way === "put" ? estate.get(way, wanted.name) : estate.keys.get(key);
    if (earlier && way === "put") estate.items.delete(earlier);
    else if (earlier) return earlier;
    const first = way === "put" ? wanted : { ...wanted, size: null, tags: traits.tagsAtOnce ? wanted.tags : null };
    const item = estate.add(way, first, {
      sealed: !traits.needsSealing,
      showsAt: clock.now() + random.below(1000 * (traits.lateSeconds ?? 0) + 1),
      readyAt: clock.now() + (traits.isSlow ? READY_MILLISECONDS : 0),
    });
    if (isKeyed(way)) estate.keys.set(key, item);
    return item;
  }

  async function create(wanted: Arguments, { idempotencyKey }) {
    network.onWrite({
      action: "create",
      way,
      object: { ...wanted, id: null },
      idempotencyKey: isKeyed(way) ? idempotencyKey : undefined,
    });
    const mishap = network.mishap("write");
    const lastCall = mishap === "timedOut" ? random.below(4) : undefined;
    let item: Item;
    const calls = [
      () => (item = begin(wanted, idempotencyKey)),
      () => Object.assign(item, { size: wanted.size, tags: wanted.tags }),
      () => Object.assign(item, { sealed: true }),
      () => clock.sleep(Math.max(0, item.readyAt - clock.now())),
    ];
    for (const [index, call] of calls.entries()) {
      await network.delay();
      if (mishap === "refused") throw new Error("the cloud says no");
      if (index === lastCall) throw new Error(TIME_OUT.detail);
      await call();
    }
    item.isTold = true;
    return { ...seen(item), secret: "s3cr3t" };
  }

  const change = (action: "update" | "delete", apply: (item: Item, wanted: Arguments) => void) => async (object) => {
    network.onWrite({ action, way, object });
    await network.delay();
    const item = estate.get(way, object.id);
    if (item) apply(item, object);
    await network.delay();
  };

  const find = ({ name, zone }) =>
    unreliable(network, () =>
      estate.showing(way).flatMap((item) => ((isNamed(way) ? item.name === name : item.zone === zone) ? item.id : [])),
    );
  return {
    attributes,
    create,
    update: change("update", (item, { size, tags }) => Object.assign(item, { size, tags })),
    delete: change("delete", (item) => estate.items.delete(item)),
    async read({ id }) {
      await network.delay();
      const item = estate.get(way, id);
      return item && (item.isTold || estate.showing(way).includes(item)) ? seen(item) : null;
    },
    import: (id) => unreliable(network, () => ({ id, zone: 0 })),
    find: ["list", "unique_find", "keyed_find"].includes(way) ? find : undefined,
    unique: way === "unique_find",
    idempotent: isKeyed(way),
  };
}

const IDENTITY = { version: 0, type: objectType([["name", stringType]]), requiredForImport: ["name"] };

/** A provider with one type for each way to settle a create. */
export function estateProvider(estate: Estate, { traits, isKeyless }: Design, network: Network): ProviderFactory {
  const idsIn = (zone) => estate.showing("import_ids").flatMap((item) => (item.zone === zone ? item.id : []));
  const factory = defineProvider({
    resources: Object.fromEntries(
      WAYS.map((way) => [`sim_${way}`, resourceOf(way, traits[way] ?? {}, estate, network)]),
    ),
    dataSources: {
      sim_ids: {
        attributes: { zone: attributes.zone, ids: { type: { list: "string" }, computed: true } },
        read: ({ zone }) => unreliable(network, () => ({ ids: idsIn(zone) })),
      },
    },
    lookupRules: WAYS.map((way) => ruleFor(way, traits[way])).join(""),
  });
  return {
    ...factory,
    takesIdempotencyKeys: !isKeyless,
    async schema() {
      const schema = await factory.schema();
      const managed = new Map([...schema.managed.keys()].map((type) => [type, schema.managed.get(type)]));
      return {
        ...schema,
        managed: managed.set("sim_identity", { ...managed.get("sim_identity"), identity: IDENTITY }),
      };
    },
    async start() {
      const provider = await factory.start();
      return {
        ...provider,
        import: (type, by) => provider.import(type, "id" in by ? by : { id: toNative(by.identity).name }),
      };
    },
  };
}
