import { within } from "../../providers/child-process.js";
import type { Provider } from "../../providers/provider.js";
import { type Diagnostic, DiagnosticError, error, hasErrors } from "../../syntax/diagnostic.js";

/** How long a provider that is about to be ended has to cancel the calls that were given up. */
const CANCEL_MILLISECONDS = 1000;

const GIVEN_UP = error("Interrupted", "cairn did not wait for this call, since it changes nothing.");

const givenUp = (): DiagnosticError => new DiagnosticError([GIVEN_UP]);

export const tellsOfGivenUpCall = ({ detail }: Diagnostic): boolean => detail === GIVEN_UP.detail;

/**
 * The same provider, whose calls that change nothing fail as soon as the run is asked to stop. The provider hears of it
 * only when it is ended, because the protocol's request to stop would cancel its writes too. Functions still answer,
 * since recording a finished write may need them.
 */
export function interruptible(
  provider: Provider,
  signal: AbortSignal,
): Required<Omit<Provider, "process" | "list" | "generate">> & Provider {
  const unanswered = new Map<Promise<unknown>, (reason: Error) => void>();
  const giveUp = (): void => {
    for (const reject of unanswered.values()) reject(givenUp());
  };
  signal.addEventListener("abort", giveUp);
  const reading = <Reply>(call: () => Promise<Reply>): Promise<Reply> =>
    new Promise((resolve, reject) => {
      if (signal.aborted) throw givenUp();
      const answer = call();
      unanswered.set(answer, reject);
      void answer.then(resolve, reject).then(() => unanswered.delete(answer));
    });
  const list = provider.list?.bind(provider);
  const generate = provider.generate?.bind(provider);
  return {
    process: provider.process,
    validateSettings: (settings) => reading(() => provider.validateSettings(settings)),
    configure: (...given) => reading(() => provider.configure(...given)),
    validate: (...given) => reading(() => provider.validate(...given)),
    upgrade: (...given) => reading(() => provider.upgrade(...given)),
    upgradeIdentity: (...given) => reading(() => provider.upgradeIdentity(...given)),
    read: (request) => reading(() => provider.read(request)),
    plan: (request) => reading(() => provider.plan(request)),
    import: (...given) => reading(() => provider.import(...given)),
    list: list && ((request) => reading(() => list(request))),
    generate: generate && ((...given) => reading(() => generate(...given))),
    move: (request) => reading(() => provider.move(request)),
    readData: (request) => reading(() => provider.readData(request)),
    open: (type, configuration) =>
      reading(async () => {
        const lease = await provider.open(type, configuration);
        // Nobody else hears of a lease that comes too late.
        if (signal.aborted && !lease.deferred && !hasErrors(lease.diagnostics ?? [])) await provider.close(type, lease);
        return lease;
      }),
    renew: (...given) => provider.renew(...given),
    close: (...given) => provider.close(...given),
    apply: (request) => provider.apply(request),
    planAction: (...given) => reading(() => provider.planAction(...given)),
    invoke: (...given) => provider.invoke(...given),
    batching: (type) => provider.batching?.(type),
    callFunction: (...given) => provider.callFunction(...given),
    stop: () => provider.stop(),
    async shutDown() {
      signal.removeEventListener("abort", giveUp);
      // Only the provider can end what such a call has started, such as the program of an "external" data source.
      if (signal.aborted && unanswered.size > 0)
        await within(CANCEL_MILLISECONDS, Promise.allSettled([provider.stop(), ...unanswered.keys()]));
      await provider.shutDown();
    },
  };
}
