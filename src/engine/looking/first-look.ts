import { sleep } from "../../../journal/clock.js";
import type { InstanceAddress } from "../../config/address.js";
import { blockOf, formatProvider } from "../../config/address-text.js";
import { ProviderLost } from "../../providers/provider.js";
import type { FirstLook } from "../../state/looks.js";
import type { Doubt } from "../../state/object.js";
import { isPut } from "../../state/prospect.js";
import type { State } from "../../state/state.js";
import type { ObjectAccess } from "../resources/instance.js";
import type { Walk } from "../walk/walk.js";
import { accountOf } from "./aws.js";
import { namesIn } from "./holders.js";
import { LookAccess } from "./look-access.js";
import { type Lookup, lookupFor, type Wanted } from "./lookup.js";
import { placeOf } from "./place.js";
import { lookupRulesFor } from "./rules.js";
import { digestOf, Search } from "./search.js";
import { SharedAnswers } from "./shared-answers.js";
import { wantedBy } from "./wanted.js";

const PATIENCE_MILLISECONDS = 10_000;
/** What somebody else makes between a look and a create counts as new, so a list is shared only for a moment. */
const FRESH_MILLISECONDS = 1000;
/** After this many types have been too slow, their provider is not asked again. */
const SLOW_TYPES = 3;

type Evidence = Pick<Doubt, "firstLook" | "repeatable">;

/** The looks before the creates of one walk. None of them fails a create, or holds it up for long. */
export class FirstLooks {
  #answers: SharedAnswers;
  /** The blocks that have been written since `#answers` began. */
  readonly #written = new Set<string>();
  readonly #accounts: SharedAnswers;
  /** By provider configuration, the types whose look took too long. */
  readonly #slow = new Map<string, Set<string>>();
  /** The provider configurations whose process has died in a look. */
  readonly #crashed = new Set<string>();

  constructor(
    private readonly walk: Walk,
    private readonly state: State,
    /** The keys of the objects that the plan deletes. One may outlive its delete, and is then not new. */
    private readonly doomed: ReadonlySet<string>,
  ) {
    this.#answers = new SharedAnswers(walk.context.clock, FRESH_MILLISECONDS);
    this.#accounts = new SharedAnswers(walk.context.clock, Number.POSITIVE_INFINITY);
  }

  noteWrite(address: InstanceAddress): void {
    this.#written.add(blockOf(address));
  }

  /** What to record with a create's intent. */
  async before(
    object: ObjectAccess,
    intent: Parameters<typeof wantedBy>[0] & Pick<Doubt, "idempotencyKey" | "dependencies">,
  ): Promise<Evidence> {
    const { context } = this.walk;
    const { address, providerAddress } = object;
    const access = new LookAccess(object);
    try {
      const hasList = context.schemas.get(providerAddress.source)?.lists?.get(address.type) !== undefined;
      const hasWay = intent.identity || hasList || lookupRulesFor(context, providerAddress.source, address.type).length;
      const wanted = hasWay ? wantedBy(intent, access.schema) : undefined;
      if (!wanted) return {};
      const lookup = lookupFor(access, wanted);
      const repeatable = lookup.rule?.isRepeatable || undefined;
      // What a put replaces does not matter.
      if (isPut({ ...intent, repeatable }) || lookup.isOfferOnly || context.options.look === false)
        return { repeatable };
      this.#forgetAnswersFromBefore(intent.dependencies);
      return { repeatable, firstLook: { way: lookup.way, ...(await this.#patiently(access, lookup, wanted)) } };
    } catch (caught) {
      return { firstLook: { error: access.describe(caught) } };
    }
  }

  /** A parent may bring objects with it, as a network does its default routes, and an older list lacks those. */
  #forgetAnswersFromBefore(parents: readonly string[]): void {
    if (!parents.some((block) => this.#written.has(block))) return;
    this.#answers = new SharedAnswers(this.walk.context.clock, FRESH_MILLISECONDS);
    this.#written.clear();
  }

  async #patiently(access: LookAccess, lookup: Lookup, wanted: Wanted): Promise<FirstLook> {
    const { clock, options } = this.walk.context;
    const provider = formatProvider(access.providerAddress);
    const slow = this.#slow.get(provider) ?? new Set();
    this.#slow.set(provider, slow);
    if (this.#crashed.has(provider)) return { error: "The provider had died in an earlier look" };
    if (slow.has(access.address.type) || slow.size >= SLOW_TYPES) return { error: "Earlier looks had taken too long" };
    const { lookTimeoutMilliseconds: patience = PATIENCE_MILLISECONDS } = options;
    const { connection } = access;
    const answered = new AbortController();
    const givingUp = AbortSignal.any([answered.signal, ...(options.signal ? [options.signal] : [])]);
    try {
      const look = await Promise.race([this.#look(access, lookup, wanted), sleep(clock, patience, givingUp)]);
      if (!look) slow.add(access.address.type);
      return look ?? { error: `There was no answer within ${patience / 1000} seconds` };
    } catch (caught) {
      if (caught instanceof ProviderLost && connection.provider.process) {
        this.#crashed.add(provider);
        await connection.restart();
      }
      return { error: access.describe(caught) };
    } finally {
      answered.abort();
    }
  }

  async #look(access: LookAccess, lookup: Lookup, wanted: Wanted): Promise<FirstLook> {
    const [account, { query, sightings }] = await Promise.all([
      this.#accounts.ask(formatProvider(access.providerAddress), () => accountOf(access)),
      new Search(access, lookup, wanted, this.#answers).run(),
    ]);
    const held =
      sightings.length > 0 && !lookup.isUnique ? namesIn(this.state, access.address.type, this.doomed) : new Set();
    const seen = sightings.filter(({ name }) => !held.has(name)).map(({ name }) => digestOf(name));
    return { query, place: placeOf(access.connection.settings), account: account && digestOf(account), seen };
  }
}
