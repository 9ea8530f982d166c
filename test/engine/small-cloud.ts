import { vi } from "vitest";
import { defineProvider, openProject } from "../../src/index.js";
import { ProviderLost } from "../../src/providers/provider.js";
import { error } from "../../src/syntax/diagnostic.js";
import { Folder } from "../support/cli.js";

const attributes = {
  id: { type: "string", computed: true },
  name: { type: "string" },
  label: { type: "string", optional: true, computed: true },
  label_prefix: { type: "string" },
  zone: { type: "string", forcesReplacement: true },
  parent: { type: "string" },
  setting: { type: "string" },
  tags: { type: { map: "string" } },
  // No read returns these two.
  seed: { type: "string", forcesReplacement: true },
  password: { type: "string", sensitive: true },
  status: { type: "string", computed: true },
} as const;

const BY_NAME = 'lookup "c_named" {\n import_id = planned.name\n}';
export const byIds = (more = "") =>
  `lookup "c_thing" {\n data "c_all" "it" {}\n import_ids = data.c_all.it.ids\n${more}\n}`;

/** A cloud in which a `c_named` has its name as its id, and the other types get a number. A `c_key` has a secret. */
export class SmallCloud {
  readonly objects = new Map();
  readonly calls: string[] = [];
  /** By its `setting`: whether a create is killed, before or after its effect. */
  cut: (setting) => "before" | "after" | undefined = () => undefined;
  onRead = (_id: string) => {};
  /** The kill comes once this many of those creates are under way. */
  together = 1;
  readonly folder: Folder;
  readonly project;
  #count = 0;
  #underWay = 0;
  #run = new AbortController();

  constructor(resources: string, rules = `${BY_NAME}\n${byIds()}`) {
    const requirement = 'terraform {\n required_providers {\n c = { source = "example/c" }\n }\n}\n';
    this.folder = new Folder({ "requirement.tf": requirement, "main.tf": resources, "rules.cairn.hcl": rules });
    const { dir: directory, env: environment } = this.folder;
    this.project = openProject({ directory, environment, providers: { "example/c": this.#provider() } });
  }

  /** Makes an object, as anybody might. */
  make(type: string, given) {
    const id = type === "c_named" ? given.name : `${type.slice(2)}-${++this.#count}`;
    if (this.objects.has(id)) throw new Error(`${id} exists`);
    const { seed: _seed, password: _password, secret: _secret, ...readable } = given;
    const blank = { name: null, zone: null, parent: null, setting: null, tags: null };
    this.objects.set(id, { ...blank, ...readable, id, type, status: "ready" });
    return id;
  }

  /** An apply that is killed in each create that `cut` names, with no time to look for anything. */
  async killedApply(cut: SmallCloud["cut"], options = {}) {
    this.#run = new AbortController();
    this.#underWay = 0;
    this.cut = cut;
    await this.project.apply({ signal: this.#run.signal, ...options });
    this.cut = () => undefined;
    this.calls.length = 0;
  }

  resume(options = {}) {
    return this.project.resume({ lookAgainMilliseconds: 0, ...options });
  }

  async verdicts() {
    return [...(await this.project.state()).doubts.values()].map(({ secondLook }) => secondLook?.verdict);
  }

  async ids() {
    const { objects } = await this.project.state();
    return Object.fromEntries([...objects].map(([key, object]) => [key, JSON.parse(object.attributes).id]));
  }

  async pending() {
    const { plan } = await this.project.plan();
    return plan.changes.filter(({ action }) => action !== "no-op").map(({ action }) => action);
  }

  #provider() {
    const resource = (type: string, more = {}) => ({
      attributes: { ...attributes, ...more },
      create: (wanted) => {
        const id = this.make(type, wanted);
        this.calls.push(`create ${id}`);
        return { id, status: "ready", secret: `secret-of-${id}` };
      },
      update: ({ id, name, parent, setting, tags, password }) => {
        this.calls.push(`update ${id}${password ? " with password" : ""}`);
        Object.assign(this.objects.get(id), { name, parent, setting, tags });
      },
      delete: ({ id }) => {
        this.calls.push(`delete ${id}`);
        this.objects.delete(id);
      },
      read: async ({ id }) => {
        await this.onRead(id);
        return this.objects.get(id) ?? null;
      },
      import: (id) => ({ id }),
    });
    const all = {
      attributes: { type: { type: "string" }, ids: { type: { list: "string" }, computed: true } },
      read: ({ type }) => {
        this.onRead("*");
        return { ids: [...this.objects.values()].filter((it) => it.type === (type ?? "c_thing")).map(({ id }) => id) };
      },
    };
    const secret = { type: "string", computed: true, sensitive: true };
    const resources = {
      c_thing: resource("c_thing"),
      c_named: resource("c_named"),
      c_key: resource("c_key", { secret }),
    };
    const factory = defineProvider({ settings: { host: { type: "string" } }, resources, dataSources: { c_all: all } });
    // As a plugin, it has no idempotency keys.
    return { ...factory, takesIdempotencyKeys: false, start: async () => this.#killable(await factory.start()) };
  }

  #killable(provider) {
    const apply = async (request) => {
      const setting = request.prior.kind === "null" && request.planned.value.entries.get("setting").value;
      const moment = request.prior.kind === "null" ? this.cut(setting) : undefined;
      if (!moment) return provider.apply(request);
      this.#underWay++;
      await vi.waitUntil(() => this.#underWay >= this.together, { timeout: 60_000, interval: 5 });
      if (moment === "after") await provider.apply(request);
      this.#run.abort();
      throw new ProviderLost([error("Killed", "There was no reply.")], true);
    };
    return { ...provider, apply };
  }
}
