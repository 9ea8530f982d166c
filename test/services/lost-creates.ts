import { formatInstance } from "../../src/config/address-text.js";
import type { Interceptor } from "../../src/engine/connections/connections.js";
import { idOf } from "../../src/engine/resources/stored-values.js";
import { type ApplyReply, type ApplyRequest, type Provider, ProviderLost } from "../../src/providers/provider.js";
import { error, hasErrors } from "../../src/syntax/diagnostic.js";
import type { Value } from "../../src/values/value.js";
import { unknownAsNull } from "../../src/values/walk.js";
import { overriding } from "./moto-project.js";

/** What has really happened to the objects of one resource instance. */
export interface Ledger {
  readonly type: string;
  /** What its create was planned to make, with null for what was unknown. */
  planned?: Value;
  attempts: number;
  /** The id that each create which took effect has returned. */
  readonly made: (string | undefined)[];
  deleted: number;
  /** How many reads have found an object. */
  sightings: number;
}

export const lost = () => new ProviderLost([error("The test has lost this create", "")], true);

const withoutDeletes = (provider: Provider): Provider =>
  overriding(provider, {
    apply: async (request) => (request.planned.value.kind === "null" ? request.planned : provider.apply(request)),
  });

/** Loses each AWS create twice: first before it takes effect, and then after. */
export class LostCreates {
  readonly ledgers = new Map<string, Ledger>();

  /** Both name blocks, such as "aws_vpc.main". The deletes of an `undeletable` one succeed without a call. */
  constructor(
    private readonly spared: ReadonlySet<string>,
    private readonly undeletable: ReadonlySet<string>,
  ) {}

  readonly intercept: Interceptor = ({ serves }, configured) => {
    if (serves.mode !== "managed" || !serves.type.startsWith("aws_")) return undefined;
    const block = `${serves.type}.${serves.name}`;
    const provider = this.undeletable.has(block) ? withoutDeletes(configured) : configured;
    if (this.spared.has(block)) return provider;
    const address = formatInstance(serves);
    const ledger = this.ledgers.get(address) ?? { type: serves.type, attempts: 0, made: [], deleted: 0, sightings: 0 };
    this.ledgers.set(address, ledger);
    return overriding(provider, {
      apply: (request) => this.#apply(provider, request, ledger),
      async read(request) {
        const reply = await provider.read(request);
        if (reply.value.kind !== "null") ledger.sightings++;
        return reply;
      },
    });
  };

  async #apply(provider: Provider, request: ApplyRequest, ledger: Ledger): Promise<ApplyReply> {
    const isCreate = request.prior.kind === "null";
    if (isCreate) ledger.planned = unknownAsNull(request.planned.value);
    if (isCreate && ++ledger.attempts === 1) throw lost();
    const reply = await provider.apply(request);
    if (hasErrors(reply.diagnostics ?? [])) return reply;
    if (reply.value.kind === "null") ledger.deleted++;
    else if (isCreate) ledger.made.push(idOf(reply.value));
    if (isCreate && ledger.attempts === 2) throw lost();
    return reply;
  }
}
