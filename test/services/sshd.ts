import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Folder } from "../support/cli.js";

export const PASSWORD = "PASSWORD-of-tester";
const USER_ID = 4242;
const PATIENCE = { timeout: 20_000, interval: 10 };
/** In a mount namespace of its own, the server has its own accounts, /tmp and /run. Its folder is /run/host there. */
const START = `set -e
mount -t tmpfs none /run
mkdir /run/sshd /run/host
mount --bind "$1" /run/host
for name in passwd shadow pam.d; do mount --bind /run/host/$name /etc/$name; done
mount --bind /run/host/tmp /tmp
exec /usr/sbin/sshd -D -e -f /run/host/config`;

let nextPort = 2200;

/** Makes a key in a folder, and gives its path. */
export function keygen(directory: string, name: string, type = "ed25519", ...words: string[]): string {
  const [path, size] = [join(directory, name), type === "rsa" ? ["-b", "2048"] : []];
  execFileSync("ssh-keygen", ["-q", "-N", "", "-C", name, "-t", type, ...size, ...words, "-f", path]);
  return path;
}

export const certify = (authority: string, key: string, ...words: string[]) =>
  execFileSync("ssh-keygen", ["-q", "-s", authority, "-I", "test", ...words, `${key}.pub`]);

/** OpenSSH's server, with the account `tester` and no SFTP. Its host keys are `host_TYPE` in `root`. */
export class Sshd {
  readonly port = nextPort++;
  readonly root: string;
  readonly home: string;
  readonly connection = { host: "127.0.0.1", port: this.port, user: "tester", timeout: "1s" };
  log = "";

  constructor(folder: Folder) {
    expect(Object.keys(networkInterfaces()), "run this with scripts/test-services.sh").toEqual(["lo"]);
    this.root = join(folder.root, `sshd-${this.port}`);
    this.home = join(this.root, "home");
    for (const name of ["home", "tmp", "pam.d"]) mkdirSync(join(this.root, name), { recursive: true });
    chownSync(this.home, USER_ID, USER_ID);
    chmodSync(join(this.root, "tmp"), 0o1777);
    const hash = execFileSync("openssl", ["passwd", "-6", PASSWORD], { encoding: "utf8" }).trim();
    const accounts = ["root:x:0:0::/:/bin/false", "sshd:x:103:65534::/run/sshd:/bin/false"];
    this.#write("passwd", ...accounts, `tester:x:${USER_ID}:${USER_ID}::/run/host/home:/bin/sh`);
    this.#write("shadow", `tester:${hash}:19000:0:99999:7:::`);
    this.#write(
      "pam.d/sshd",
      "auth required pam_unix.so nodelay",
      "account required pam_permit.so",
      "session required pam_permit.so",
    );
    for (const type of ["ed25519", "ecdsa", "rsa"]) keygen(this.root, `host_${type}`, type);
    this.authorise();
  }

  authorise(...publicKeys: string[]): this {
    this.#write("authorized_keys", ...publicKeys);
    return this;
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  async start(...settings: string[]): Promise<this> {
    this.#write(
      "config",
      ...settings,
      ...["127.0.0.1", "[::1]"].map((address) => `ListenAddress ${address}:${this.port}`),
      ...["ed25519", "ecdsa", "rsa"].map((type) => `HostKey /run/host/host_${type}`),
      "AuthorizedKeysFile /run/host/authorized_keys",
      "StrictModes no",
      "PidFile none",
      "UsePAM yes",
    );
    const child = spawn("unshare", ["--mount", "sh", "-c", START, "sh", this.root]);
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
    });
    onTestFinished(() => void child.kill());
    await expect.poll(() => this.log, PATIENCE).toContain("listening on 127.0.0.1");
    return this;
  }

  #write(name: string, ...lines: string[]): void {
    writeFileSync(join(this.root, name), `${lines.join("\n")}\n`);
  }
}

/** Gives the folder's commands an ssh-agent that holds these keys, each with its certificate. */
export async function startAgent(folder: Folder, ...keys: string[]): Promise<void> {
  const socket = join(folder.root, "agent");
  const child = spawn("ssh-agent", ["-D", "-a", socket]);
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  await expect.poll(() => existsSync(socket), PATIENCE).toBe(true);
  folder.env.SSH_AUTH_SOCK = socket;
  execFileSync("ssh-add", ["-q", ...keys], { env: folder.env });
}
