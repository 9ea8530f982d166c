// The remote-exec and file provisioners.
import { randomInt } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { messageOf } from "../../system/faults.js";
import { bytesOfText } from "../../values/raw-bytes.js";
import type { Value } from "../../values/value.js";
import { attributeOf, keyedMembers } from "../shape.js";
import { isCertificate } from "./certificate.js";
import { type ConnectingOptions, inSession } from "./connecting.js";
import type { Account } from "./login.js";
import { pathWord, scriptCommand } from "./remote-path.js";
import { entryAt, entryOf, upload } from "./scp.js";
import type { Session } from "./session.js";
import { type Connection, localPath, readConnection, type Surroundings, textAt } from "./settings.js";

export interface RemoteOptions extends Surroundings, ConnectingOptions {
  /** The provisioner's own arguments hold a secret, so its script and its output may too. */
  readonly isSecret: boolean;
}

type Work = (session: Session) => Promise<void>;

const TAIL_CHARACTERS = 8192;
const SHEBANG = "#!/bin/sh\n";

function textsAt(settings: Value, name: string): string[] {
  return keyedMembers(attributeOf(settings, name)).map(([, item]) => {
    if (item.kind === "string" && item.value) return item.value;
    throw new Error(`its "${name}" must hold no null and no empty text`);
  });
}

async function scriptsOf(settings: Value, { directory }: Surroundings): Promise<Buffer[]> {
  const [lines, script] = [textsAt(settings, "inline"), attributeOf(settings, "script")];
  if (lines.length > 0) return [Buffer.from(bytesOfText(`${lines.join("\n")}\n`))];
  if (script.kind === "string" && !script.value) throw new Error('its "script" must not be empty');
  const paths = script.kind === "string" ? [script.value] : textsAt(settings, "scripts");
  return Promise.all(paths.map((path) => readFile(resolve(directory, path))));
}

async function runScript(session: Session, script: Buffer, { isSecret, onLine }: RemoteOptions): Promise<void> {
  const { platform, scriptPath } = session.connection;
  const path = scriptPath.replaceAll("%RAND%", String(randomInt(2 ** 31)));
  const needsShebang = platform === "unix" && script.subarray(0, 2).toString() !== "#!";
  const mode = isSecret ? "0700" : "0755";
  const put = (content: Buffer): Promise<void> => upload(session, entryOf("script", content, mode), path);
  let tail = "";
  const run = (command: string): Promise<string | undefined> =>
    session.run(command, (line) => {
      if (isSecret) return;
      tail = `${tail}\n${line}`.slice(-TAIL_CHARACTERS);
      onLine(line);
    });
  await put(needsShebang ? Buffer.concat([Buffer.from(SHEBANG), script]) : script);
  // scp leaves the mode of a file that was there before.
  const unprepared = platform === "unix" && (await run(`chmod ${mode} ${pathWord(path, platform)}`));
  const failure = unprepared
    ? `could not be made executable: chmod ${unprepared}`
    : await run(scriptCommand(path, platform));
  // A script that failed stays to be looked at. One that has restarted the machine cannot be emptied.
  if (!failure || isSecret) await put(Buffer.alloc(0)).catch(() => {});
  if (failure)
    fail(
      "The remote-exec provisioner failed",
      `The script ${path} ${failure}.${tail && ` Its output ended with:\n${tail}`}`,
    );
}

function describeAccount({ host, user, password, identities, agent, trust }: Account): string[] {
  return [
    `  Host: ${host}`,
    `  User: ${user}`,
    `  Password: ${password !== undefined}`,
    `  Private key: ${identities.length > 0}`,
    `  Certificate: ${identities.some(({ publicKey }) => isCertificate(publicKey))}`,
    `  SSH Agent: ${agent !== undefined}`,
    `  Checking Host Key: ${trust !== undefined}`,
  ];
}

const describeConnection = ({ target, platform, bastion, proxy }: Connection): string[] => [
  "Connecting to remote host via SSH...",
  ...describeAccount(target),
  `  Target Platform: ${platform}`,
  ...(bastion ? ["Using configured bastion host...", ...describeAccount(bastion)] : []),
  ...(proxy ? ["Using configured proxy host...", `  ProxyHost: ${proxy.host}`, `  ProxyPort: ${proxy.port}`] : []),
];

async function scriptWork(settings: Value, connection: Connection, options: RemoteOptions): Promise<Work> {
  const scripts = await scriptsOf(settings, options);
  for (const line of describeConnection(connection)) options.onLine(line);
  return async (session) => {
    options.onLine("Connected!");
    for (const script of scripts) await runScript(session, script, options);
  };
}

async function fileWork(settings: Value, options: RemoteOptions): Promise<Work> {
  const [source, destination] = [textAt(settings, "source"), textAt(settings, "destination")];
  const content = attributeOf(settings, "content");
  if (!destination) throw new Error('its "destination" must not be null or empty');
  if (content.kind === "string") {
    const entry = entryOf("tf-file-content", Buffer.from(bytesOfText(content.value)));
    return (session) => upload(session, entry, destination);
  }
  if (!source) throw new Error('it needs a "source" or a "content" that is not null');
  const path = localPath(source, options);
  const entry = await entryAt(path, basename(path));
  const isContentsOnly = "entries" in entry && /(^|\/)\.?$/.test(source);
  return (session) => upload(session, isContentsOnly ? entry.entries : entry, destination);
}

/**
 * Takes the known and unmarked values of the provisioner's block and of its connection. Local files are looked at before
 * the host is waited for. Resolves to false if it was stopped in that wait, with nothing done.
 */
export async function provisionRemotely(
  type: "remote-exec" | "file",
  settings: Value,
  block: Value,
  options: RemoteOptions,
): Promise<boolean> {
  const connection = readConnection(block, options);
  try {
    const work = await (type === "file" ? fileWork(settings, options) : scriptWork(settings, connection, options));
    return await inSession(connection, options, work);
  } catch (caught) {
    if (caught instanceof DiagnosticError) throw caught;
    return fail(
      `The ${type} provisioner failed`,
      `${messageOf(caught).replace(/^(?!scp|E[A-Z]+:)./, (it) => it.toUpperCase())}.`,
    );
  }
}
