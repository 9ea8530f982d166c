import type { Duplex } from "node:stream";
import type { Client, ClientChannel, ExecOptions } from "ssh2";
import { messageOf } from "../../system/faults.js";
import { readLines } from "../output-lines.js";
import { logIn } from "./login.js";
import { type Endpoint, formatEndpoint, reach } from "./proxy.js";
import type { Connection } from "./settings.js";

/** A remote command that has been started. */
export interface Started {
  readonly channel: ClientChannel;
  /** How it failed, as the end of a sentence. It resolves once all of its output has been read. */
  readonly failure: Promise<string | undefined>;
}

/** As under Terraform, a script has a terminal, which `sudo` may demand and which hangs up with the connection. */
const TERMINAL = { term: "xterm", cols: 80, rows: 40, modes: { ECHO: 0 } } as const;

function tunnel(bastion: Client, { host, port }: Endpoint): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    bastion.forwardOut("127.0.0.1", 0, host, port, (error, stream) => (error ? reject(error) : resolve(stream)));
  });
}

/** A login on the host that is provisioned. */
export class Session {
  readonly #wishes: { pty: boolean; agentForward: boolean };
  #fault?: string;

  private constructor(
    private readonly client: Client,
    readonly connection: Connection,
  ) {
    this.#wishes = { pty: connection.platform === "unix", agentForward: connection.target.agent !== undefined };
    client.on("error", (error) => {
      this.#fault ??= error.message;
    });
  }

  /** Tries once. Whatever it has opened, also if it fails, lasts until the signal. */
  static async open(connection: Connection, now: () => number, signal: AbortSignal): Promise<Session> {
    const { target, bastion, proxy } = connection;
    const first = (): Promise<Duplex> => reach(bastion ?? target, proxy, signal);
    const jump =
      bastion &&
      (await logIn(bastion, { open: first, now, signal }).catch((caught: unknown) => {
        throw new Error(`at the bastion ${formatEndpoint(bastion)}, ${messageOf(caught)}`);
      }));
    const open = jump ? (): Promise<Duplex> => tunnel(jump, target) : first;
    return new Session(await logIn(target, { open, now, signal }), connection);
  }

  /** Tells the server that nothing more will come. */
  end(): void {
    this.client.end();
  }

  /** A server may refuse a terminal or the agent, and the command then starts without. */
  async start(command: string, wantsTerminal = false): Promise<Started> {
    const { pty, agentForward } = this.#wishes;
    try {
      return await this.#exec(command, { agentForward, pty: wantsTerminal && pty && TERMINAL });
    } catch (caught) {
      const reason = messageOf(caught);
      if (agentForward && reason.includes("agent forwarding")) this.#wishes.agentForward = false;
      else if (pty && reason.includes("pseudo-terminal")) this.#wishes.pty = false;
      else throw caught;
      return this.start(command, wantsTerminal);
    }
  }

  /** Runs a command with no input, and resolves to how it failed. */
  async run(command: string, onLine: (line: string) => void): Promise<string | undefined> {
    const { channel, failure } = await this.start(command, true);
    channel.end();
    await Promise.all([readLines(channel, onLine), readLines(channel.stderr, onLine)]);
    return failure;
  }

  #exec(command: string, options: ExecOptions & { agentForward: boolean }): Promise<Started> {
    return new Promise((resolve, reject) => {
      this.client.exec(command, options, (error, channel) => {
        if (error) return reject(error);
        const failure = new Promise<string | undefined>((settle) => {
          channel.on("close", (status?: number | null, signal?: string) => settle(this.#failureOf(status, signal)));
        });
        resolve({ channel: channel.on("error", () => {}), failure });
      });
    });
  }

  #failureOf(status: number | null | undefined, signal: string | undefined): string | undefined {
    if (typeof status === "number") return status === 0 ? undefined : `exited with status ${status}`;
    if (signal) return `was ended by ${signal}`;
    return `gave no exit status, since the connection was lost${this.#fault ? ` (${this.#fault})` : ""}`;
  }
}
