// The sending side of scp's protocol. The server needs the scp program, and no SFTP.
import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import type { ClientChannel } from "ssh2";
import { isSystemFault } from "../../system/faults.js";
import { readByte } from "./read-bytes.js";
import { pathWord } from "./remote-path.js";
import type { Session } from "./session.js";

export type Entry =
  | { readonly name: string; readonly entries: readonly Entry[] }
  | {
      readonly name: string;
      readonly size: number;
      readonly mode?: string;
      chunks(): Iterable<Buffer> | AsyncIterable<Buffer>;
    };

const LINE_FEED = 10;
const LONGEST_MESSAGE = 2000;

/** What the remote program has said in place of "go on". */
class Refusal extends Error {}

export const entryOf = (name: string, content: Buffer, mode?: string): Entry => ({
  name,
  mode,
  size: content.length,
  chunks: () => [content],
});

/** A local file or folder. Links are followed, as by Terraform. */
export async function entryAt(path: string, name: string, above: readonly string[] = []): Promise<Entry> {
  if (name.includes("\n")) throw new Error(`scp cannot send ${JSON.stringify(path)}, whose name has a line break`);
  const stats = await stat(path);
  if (stats.isFile()) return { name, size: stats.size, chunks: () => createReadStream(path) };
  if (!stats.isDirectory()) throw new Error(`${path} is neither a file nor a folder`);
  const real = await realpath(path);
  if (above.includes(real)) throw new Error(`${path} is a link to a folder that holds it`);
  const entries: Entry[] = [];
  for (const it of (await readdir(path)).sort()) entries.push(await entryAt(join(path, it), it, [...above, real]));
  return { name, entries };
}

class Sender {
  constructor(private readonly channel: ClientChannel) {}

  /** The answer to each step is a zero, or else a line that says what is wrong. */
  async confirmed(): Promise<void> {
    const first = await readByte(this.channel);
    if (first === 0) return;
    const isFromScp = first <= 2;
    const bytes = isFromScp ? [] : [first];
    for (let byte = 0; byte !== LINE_FEED && bytes.length < LONGEST_MESSAGE; bytes.push(byte))
      byte = await readByte(this.channel).catch(() => LINE_FEED);
    const message = Buffer.from(bytes).toString().trim();
    throw new Refusal(isFromScp ? message : `the server printed "${message}" where scp should have answered`);
  }

  async send(entry: Entry): Promise<void> {
    if ("entries" in entry) {
      await this.#step(`D0755 0 ${entry.name}\n`);
      for (const inner of entry.entries) await this.send(inner);
      return this.#step("E\n");
    }
    await this.#step(`C${entry.mode ?? "0644"} ${entry.size} ${entry.name}\n`);
    let left = entry.size;
    for await (const chunk of entry.chunks()) {
      left -= chunk.length;
      // The server would take further bytes for the next step.
      if (left < 0) break;
      if (await this.#write(chunk)) continue;
      await this.confirmed();
      throw new Refusal(`the server answered in the middle of ${entry.name}`);
    }
    if (left !== 0) throw new Refusal(`${entry.name} changed while it was sent`);
    await this.#step("\0");
  }

  async #step(text: string): Promise<void> {
    await this.#write(Buffer.from(text));
    await this.confirmed();
  }

  /** Resolves to false if the server speaks or is gone first, since a write to a closed channel never calls back. */
  #write(bytes: Buffer): Promise<boolean> {
    const { channel } = this;
    return new Promise((resolve) => {
      if (channel.readableLength > 0 || channel.readableEnded) return resolve(false);
      const finish = (isWritten: boolean): void => {
        channel.off("readable", interrupt).off("end", interrupt);
        resolve(isWritten);
      };
      const interrupt = (): void => finish(false);
      channel.on("readable", interrupt).on("end", interrupt).read(0);
      channel.write(bytes, () => finish(true));
    });
  }
}

/**
 * Copies as `scp` does: one entry goes into the destination if that is a folder, and otherwise takes its place. A list
 * of entries needs a folder.
 */
export async function upload(session: Session, sent: Entry | readonly Entry[], destination: string): Promise<void> {
  const flags = "name" in sent ? ("entries" in sent ? "-r -t" : "-t") : "-r -d -t";
  const { channel, failure } = await session.start(
    `scp ${flags} ${pathWord(destination, session.connection.platform)}`,
  );
  let complaint = "";
  channel.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-LONGEST_MESSAGE);
  });
  const sender = new Sender(channel);
  let fault: unknown;
  try {
    await sender.confirmed();
    for (const entry of [sent].flat()) await sender.send(entry);
  } catch (caught) {
    fault = caught;
  }
  channel.end().resume();
  if (fault instanceof Refusal || isSystemFault(fault)) throw fault;
  const ending = await failure;
  if (ending || fault)
    throw new Error(`scp on the server ${ending ?? "ended early"}${complaint && `: ${complaint.trim()}`}`);
}
