import {
  type ApplyRequest,
  type Batching,
  type Provider,
  ProviderLost,
  type ProviderReply,
} from "../../providers/provider.js";
import { tellsOfThrottling } from "../../providers/throttling.js";
import { error, hasErrors } from "../../syntax/diagnostic.js";
import type { Pace, PacedCall, Work } from "../scheduling/pace.js";

type Traits = Pick<PacedCall<unknown>, "isRepeatable" | "isLocal"> & { readonly isWrite?: boolean };

const READ: Traits = { isRepeatable: true };
/** Most providers answer these by themselves. */
const LOCAL: Traits = { isRepeatable: true, isLocal: true };
/** A refusal does not prove that nothing was done: one call may be several requests, of which only the last is refused. */
const ONCE: Traits = { isRepeatable: false };
const WRITE: Traits = { ...ONCE, isWrite: true };

/** These data sources run a program or send a request of the user's own, which may change something. */
const ACTING_DATA_SOURCES = new Set(["external", "http", "aws_lambda_invocation", "local_command", "shell_script"]);

/** A delete may take far longer than a create of the same type. */
const kindOf = ({ type, prior, planned }: ApplyRequest): string =>
  `${prior.kind === "null" ? "create" : planned.value.kind === "null" ? "delete" : "update"} ${type}`;

function judge({ diagnostics = [] }: ProviderReply): "answered" | "throttled" | "failed" {
  if (!hasErrors(diagnostics)) return "answered";
  return tellsOfThrottling(diagnostics) ? "throttled" : "failed";
}

/** The same provider, whose calls keep to a pace. */
export function pacedProvider(
  provider: Provider,
  pace: Pace,
  work: Work,
  signal: AbortSignal | undefined,
): Required<Omit<Provider, "process" | "list" | "generate">> & Provider {
  const callOf = ({ isRepeatable, isLocal, isWrite = false }: Traits, kind: string) => ({
    kind,
    work,
    isRepeatable,
    isLocal,
    isTimed: work === "reading" ? isRepeatable : isWrite,
  });
  const paced = <Reply extends ProviderReply>(traits: Traits, kind: string, send: () => Promise<Reply>) =>
    pace.send<Reply>({ ...callOf(traits, kind), send, judge });
  /** A write may have waited for its turn since before the request to stop. */
  const unlessStopped = <Reply>(write: () => Promise<Reply>): Promise<Reply> =>
    signal?.aborted
      ? Promise.reject(new ProviderLost([error("Interrupted", "This change was not sent to the provider.")], false))
      : write();
  const pacedBatching = (type: string, batching: Batching): Batching => ({
    size: batching.size,
    waitMilliseconds: batching.waitMilliseconds,
    apply: (requests) =>
      pace.send({
        ...callOf(WRITE, `batch ${type}`),
        send: () => unlessStopped(() => batching.apply(requests)),
        judge: (replies) => judge({ diagnostics: replies.flatMap(({ diagnostics = [] }) => diagnostics) }),
      }),
  });
  const list = provider.list?.bind(provider);
  const generate = provider.generate?.bind(provider);
  return {
    process: provider.process,
    validateSettings: (settings) => provider.validateSettings(settings),
    configure: (...given) => paced(ONCE, "configure", () => provider.configure(...given)),
    validate: (...given) => pace.sendLocally(() => provider.validate(...given)),
    upgrade: (type, stored) =>
      paced(LOCAL, `upgrade ${type}`, () => pace.sendLocally(() => provider.upgrade(type, stored))),
    upgradeIdentity: (...given) => provider.upgradeIdentity(...given),
    read: (request) => paced(READ, `read ${request.type}`, () => provider.read(request)),
    plan: (request) => paced(LOCAL, `plan ${request.type}`, () => provider.plan(request)),
    import: (type, key) => paced(READ, `import ${type}`, () => provider.import(type, key)),
    list: list && ((request) => paced(READ, `list ${request.type}`, () => list(request))),
    generate: generate && ((...given) => paced(LOCAL, `generate ${given[0]}`, () => generate(...given))),
    move: (request) => paced(LOCAL, `move ${request.type}`, () => provider.move(request)),
    readData: (request) =>
      paced(ACTING_DATA_SOURCES.has(request.type) ? ONCE : READ, `readData ${request.type}`, () =>
        provider.readData(request),
      ),
    open: (...given) => paced(ONCE, "open", () => provider.open(...given)),
    renew: (type, lease) => paced(READ, `renew ${type}`, () => provider.renew(type, lease)),
    close: (...given) => paced(ONCE, "close", () => provider.close(...given)),
    apply: (request) => paced(WRITE, kindOf(request), () => unlessStopped(() => provider.apply(request))),
    planAction: (...given) => paced(LOCAL, `planAction ${given[0]}`, () => provider.planAction(...given)),
    invoke: (...given) => paced(ONCE, `invoke ${given[0]}`, () => unlessStopped(() => provider.invoke(...given))),
    batching(type) {
      const batching = provider.batching?.(type);
      return batching && pacedBatching(type, batching);
    },
    callFunction: (...given) => provider.callFunction(...given),
    stop: () => provider.stop(),
    shutDown: () => provider.shutDown(),
  };
}
