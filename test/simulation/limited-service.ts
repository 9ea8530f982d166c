import { memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import type { ApplyOptions, RunResult } from "../../src/engine/api.js";
import { openProject, type Project } from "../../src/engine/project.js";
import { defineProvider } from "../../src/index.js";
import type { Parallelism } from "../../src/records/event-data.js";
import { decodeEvent } from "../../src/records/events.js";
import { isPaceEvent, type PaceEvent } from "../../src/records/pace-text.js";
import { Folder } from "../support/cli.js";
import { VirtualClock } from "./clock.js";

/** What a service takes, and how it and its provider deal with more. */
export interface Limits {
  readonly atOnce?: number;
  readonly bucket?: { readonly size: number; readonly perSecond: number };
  readonly perMinute?: number;
  /** Without it, reads and writes share the limits. */
  readonly only?: "write";
  /** The provider tries again by itself, as AWS's does. */
  readonly retries?: boolean;
  /** The service refuses nothing, and works on so many calls at a time. */
  readonly workers?: number;
  readonly words?: string;
  /** Both configurations of the provider call this one service. */
  readonly isShared?: boolean;
  milliseconds?(name: string, call: "read" | "write"): number;
}

const REFUSAL_MILLISECONDS = 4;

export class LimitedService {
  refused = 0;
  writes = 0;
  readonly most = { read: 0, write: 0 };
  lastAnswer = 0;
  #running = 0;
  #tokens: number;
  #filledAt: number;
  readonly #minute = { began: 0, calls: 0 };
  readonly #freeAt: number[];

  constructor(
    private readonly clock: VirtualClock,
    private readonly limits: Limits,
  ) {
    this.#tokens = limits.bucket?.size ?? 0;
    this.#filledAt = clock.now();
    this.#freeAt = Array(limits.workers ?? 0).fill(0);
  }

  async call(kind: "read" | "write", name: string): Promise<Record<string, never>> {
    const { clock, limits } = this;
    if (kind === "write") this.writes++;
    for (let tries = 0; (limits.only ?? kind) === kind && !this.#takes(); tries++) {
      this.refused++;
      await clock.sleep(REFUSAL_MILLISECONDS);
      if (!limits.retries) throw new Error(limits.words ?? "api error ThrottlingException: Rate exceeded");
      await clock.sleep(Math.min(20_000, 500 * 2 ** tries) * (1 + ((this.refused * 37) % 100) / 100));
    }
    this.most[kind] = Math.max(this.most[kind], ++this.#running);
    const start = Math.max(clock.now(), this.#freeAt.shift() ?? 0);
    const end = start + (limits.milliseconds?.(name, kind) ?? 200);
    if (limits.workers) this.#freeAt.push(end);
    await clock.sleep(end - clock.now());
    this.#running--;
    this.lastAnswer = clock.now();
    return {};
  }

  #takes(): boolean {
    const { atOnce = Infinity, perMinute = Infinity, bucket } = this.limits;
    const now = this.clock.now();
    if (now - this.#minute.began >= 60_000) Object.assign(this.#minute, { began: now, calls: 0 });
    if (this.#running >= atOnce || this.#minute.calls++ >= perMinute) return false;
    if (!bucket) return true;
    this.#tokens = Math.min(bucket.size, this.#tokens + ((now - this.#filledAt) * bucket.perSecond) / 1000);
    this.#filledAt = now;
    return this.#tokens >= 1 && this.#tokens-- > 0;
  }
}

export interface Trial extends RunResult {
  readonly seconds: number;
  readonly errors: number;
  /** Of the provider's default configuration, and of the one called `other`. */
  readonly main: LimitedService;
  readonly other: LimitedService;
  readonly paces: readonly PaceEvent["data"][];
}

export const things = (count: number, more = "", label = "thing", type = "api_thing") =>
  `resource "${type}" "${label}" {\n count = ${count}\n name = "${label}\${count.index}"\n release = var.release\n ${more}\n}\n`;

/** A project whose provider calls a service with limits, in virtual time. */
export class LimitedProject {
  readonly clock = new VirtualClock();
  readonly project: Project;
  #services = this.#servicesWith({}, {});
  #paces: PaceEvent["data"][] = [];

  constructor(blocks: string) {
    const { clock } = this;
    const attributes = { name: { type: "string", required: true }, release: { type: "number" } } as const;
    type Named = { readonly name: string };
    const calling =
      (kind: "read" | "write") =>
      ({ name }: Named) =>
        this.#services[name.startsWith("other") ? "other" : "main"].call(kind, name);
    const [read, write] = [calling("read"), calling("write")];
    const resource = { attributes, read, create: write, update: write, delete: write };
    const api = defineProvider({
      resources: { api_thing: resource, api_database: resource },
      dataSources: { api_thing: { attributes, read }, external: { attributes, read } },
    });
    const head = `terraform {\n required_providers {\n api = { source = "example/api" }\n}\n}
      provider "api" { alias = "other" }
      variable "release" { default = 1 }\n`;
    const directory = new Folder({ "main.tf": head + blocks }).dir;
    const providers = { "example/api": api };
    this.project = openProject({ directory, clock, backend: memoryBackend({ clock }), providers });
    this.project.events.subscribe((stored) => {
      const event = decodeEvent(stored);
      if (isPaceEvent(event)) this.#paces.push(event.data);
    });
  }

  static async applied(blocks: string): Promise<LimitedProject> {
    const limited = new LimitedProject(blocks);
    await limited.run("apply", 1000, {});
    return limited;
  }

  async run(
    command: "plan" | "apply" | "resume",
    parallelism: Parallelism | undefined,
    limits: Limits,
    options: ApplyOptions = {},
  ): Promise<Trial> {
    this.#services = this.#servicesWith(limits, {});
    this.#paces = [];
    const began = this.clock.now();
    const result = (await this.clock.drive(this.project[command]({ ...options, parallelism }))) as RunResult;
    const errors = result.diagnostics.filter(({ severity }) => severity === "error").length;
    return { ...result, ...this.#services, errors, paces: this.#paces, seconds: (this.clock.now() - began) / 1000 };
  }

  #servicesWith(main: Limits, other: Limits) {
    const service = new LimitedService(this.clock, main);
    return { main: service, other: main.isShared ? service : new LimitedService(this.clock, other) };
  }
}
