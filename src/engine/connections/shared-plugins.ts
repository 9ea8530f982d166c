import { processStartTime } from "../../providers/plugin/process-identity.js";
import type { Provider, ProviderFactory } from "../../providers/provider.js";

const isAlive = ({ process }: Provider): boolean =>
  process !== undefined && processStartTime(process.pid) === process.startTime;

/**
 * The plugins that the commands of one test share. Each schema is read once, and a process that a command has not
 * configured goes on to the next. So all the runs that mock a provider have one process validate for them.
 */
export class SharedPlugins {
  readonly #factories = new Map<string, ProviderFactory>();
  readonly #idle = new Map<string, Provider[]>();

  factoryFor(executable: string, create: () => ProviderFactory): ProviderFactory {
    const factory = this.#factories.get(executable) ?? create();
    this.#factories.set(executable, factory);
    const idle = this.#idle.get(executable) ?? [];
    this.#idle.set(executable, idle);
    const start = async (): Promise<Provider> => {
      const waiting = idle.pop();
      if (waiting && isAlive(waiting)) return lent(waiting, idle);
      await waiting?.shutDown();
      return lent(await factory.start(), idle);
    };
    return { ...factory, start };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#idle.values()].flatMap((idle) => idle.splice(0)).map((it) => it.shutDown()));
  }
}

/** The same instance, which joins `idle` in place of ending, unless it has been configured or stopped. */
function lent(provider: Provider, idle: Provider[]): Provider {
  let state: "fresh" | "spent" | "returned" = "fresh";
  const own: Partial<Provider> = {
    configure(...given) {
      state = "spent";
      return provider.configure(...given);
    },
    stop() {
      state = "spent";
      return provider.stop();
    },
    async shutDown() {
      if (state === "spent") return provider.shutDown();
      if (state === "fresh") idle.push(provider);
      state = "returned";
    },
  };
  return new Proxy(provider, {
    get(target, name) {
      const member = Reflect.get(Object.hasOwn(own, name) ? own : target, name);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
