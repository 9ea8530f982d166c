import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pathWord, scriptCommand } from "../../src/providers/ssh/remote-path.js";
import { Folder } from "../support/cli.js";
import { block, inline, newKey, provisioned, proxyServer, sshServer } from "../support/ssh.js";

const APPLY = "apply -auto-approve";
const password = "PASSWORD-one";

async function setUp() {
  const folder = new Folder();
  const server = await sshServer(folder, { password });
  const apply = async (text: string, expected = 0) => {
    folder.write("main.tf", text);
    const { status, output } = await folder.run(APPLY);
    expect(status, output).toBe(expected);
    return output.replace(/Error: .*/s, (error) => error.replace(/\s+/g, " "));
  };
  const remote = (name: string) => readFileSync(join(server.home, name), "utf8");
  return { folder, server, apply, remote, login: { ...server.connection, password } };
}

describe("a connection", () => {
  test("of a provisioner is laid over its resource's, sees self, and orders the resource", async () => {
    const { folder, server, apply, remote, login } = await setUp();
    const own = block(
      'provisioner "file"',
      { content: "${self.input}", destination: "f" },
      'connection { user = "second" }',
    );
    const connection = { ...login, host: "${self.input}", user: "${terraform_data.user.output}" };
    const output = await apply(`
      ${provisioned(connection, 'input = "127.0.0.1"', inline("echo one", "echo two >&2"), own)}
      resource "terraform_data" "user" { input = "first" }`);
    expect(output).toContain("terraform_data.a (remote-exec): one\n");
    expect(output).toContain("terraform_data.a (remote-exec): two\n");
    expect(remote("f")).toBe("127.0.0.1");
    expect(server.seen.logins.filter((it) => it.endsWith("password"))).toEqual(["first password", "second password"]);
    expect(JSON.parse(folder.read("terraform.tfstate")).resources[0].instances[0].dependencies).toEqual([
      "terraform_data.user",
    ]);
  });

  test("serves destroy provisioners, also those of a removed block", async () => {
    const { apply, folder, remote, login } = await setUp();
    const leave = (word: string) =>
      block('provisioner "remote-exec"', { inline: [`echo ${word} \${self.input} >> log`] }, "when = destroy");
    await apply(provisioned(login, 'input = "a"', leave("destroyed")));
    await folder.succeed("destroy -auto-approve");
    await folder.succeed(APPLY);
    await apply(block("removed", {}, "from = terraform_data.a", block("connection", login), leave("removed")));
    expect(remote("log")).toBe("destroyed a\nremoved a\n");
  });

  test("is tried until the host answers, and for no longer than its timeout", async () => {
    const { apply, server, login } = await setUp();
    server.seen.refusals = 100;
    expect(await apply(provisioned(login, inline("true")), 1)).toContain("Error: No SSH connection");
    server.seen.refusals = 1;
    expect(await apply(provisioned({ ...login, timeout: "1m" }, inline("true")))).toContain("Not connected yet");
  });

  test("by key leads through a proxy and a bastion, and checks both host keys", async () => {
    const [folder, key] = [new Folder(), newKey()];
    const [server, proxy] = [await sshServer(folder, key), await proxyServer("socks5")];
    const connection = {
      ...server.connection,
      ...proxy.connection,
      private_key: key.privateKey,
      bastion_host: "127.0.0.1",
      bastion_user: "jump",
      host_key: server.hostKey,
      bastion_host_key: server.hostKey,
    };
    for (const argument of ["bastion_host_key", "host_key"]) {
      folder.write("main.tf", provisioned({ ...connection, [argument]: key.publicKey }, inline("true")));
      expect((await folder.run(APPLY)).stderr).toMatch(new RegExp(`does\\s+not\\s+match\\s+${argument}`));
    }
    expect(new Set(server.seen.logins)).toEqual(new Set(["jump none", "jump publickey"]));
    folder.write("main.tf", provisioned(connection, inline("echo through")));
    expect(await folder.succeed(APPLY)).toContain("(remote-exec): through");
    expect(proxy.asked).toHaveLength(3);
  });

  test.each([
    [{ private_key: "~/.ssh/id_rsa" }, '"private_key" holds no private key'],
    [{ private_key: newKey().publicKey }, '"private_key" holds no private key'],
    [{ private_key: newKey().privateKey, certificate: newKey().publicKey }, '"certificate" holds no certificate'],
    [{ host_key: "SHA256:abc" }, '"host_key" must be a public key'],
    [{ host: "" }, '"host" must not be null or empty'],
    [{ type: "telnet" }, '"type" must be "ssh"'],
    [{ port: 70000 }, '"port" must be a whole number'],
    [{ proxy_host: "127.0.0.1", proxy_scheme: "ftp" }, '"proxy_scheme" must be'],
    [{ agent: true, password: null }, "SSH_AUTH_SOCK"],
  ])("with a mistake is refused before it is tried: %#", async (mistake, message) => {
    const { apply, server, login } = await setUp();
    expect(await apply(provisioned({ ...login, ...mistake }, inline("true")), 1)).toContain(message);
    expect(server.seen.logins).toEqual([]);
  });

  test("by WinRM validates and plans, and is refused before anything is changed for it", async () => {
    const { apply, folder } = await setUp();
    const winrm = { type: "${var.type}", host: "127.0.0.1", https: true };
    const excused = block('provisioner "remote-exec"', { inline: ["dir"] }, "on_failure = continue");
    const text = (...lines: string[]) => `variable "type" { default = "winrm" }\n${provisioned(winrm, ...lines)}`;
    expect(await apply(text(excused), 1)).toContain("WinRM is not supported");
    await folder.succeed("plan");
    expect((await folder.run("state list")).stdout).toBe("");
    await apply(text());
    await apply(text(excused, 'input = "an update runs no provisioner"'));
    expect(await apply(text(excused, "triggers_replace = 1"), 1)).toContain("WinRM is not supported");
    expect(await folder.succeed("state list")).toBe("terraform_data.a\n");
  });
});

describe("remote-exec", () => {
  test("fails with the status of its last line, unless on_failure excuses it", async () => {
    const { apply, folder, login } = await setUp();
    expect(await apply(provisioned(login, inline("echo why", "exit 3")), 1)).toMatch(/exited with status 3\. .* why/);
    expect(folder.read("terraform.tfstate")).toContain('"tainted"');
    await apply(
      provisioned(login, block('provisioner "remote-exec"', { inline: ["exit 3"] }, "on_failure = continue")),
    );
    expect(folder.read("terraform.tfstate")).not.toContain('"tainted"');
  });

  test("with a secret shows no output, and leaves no script to read", async () => {
    const { apply, server, login } = await setUp();
    const text = provisioned(login, inline("echo ${var.word} | rev; echo more; false"));
    const output = await apply(`variable "word" {\ndefault = "SECRET"\nephemeral = true\n}\n${text}`, 1);
    expect(output).toContain("exited with status 1");
    expect(output).not.toMatch(/TERCES|\): more/);
    expect(readdirSync(server.home).map((name) => statSync(join(server.home, name)))).toMatchObject([
      { size: 0, mode: 0o100700 },
    ]);
  });

  test("that waits for its host is given up at the first signal, and stays due", async () => {
    const { folder, server, remote, login } = await setUp();
    const excused = block('provisioner "remote-exec"', { inline: ["echo ran > log"] }, "on_failure = continue");
    folder.write("main.tf", provisioned({ ...login, timeout: "5m" }, excused));
    server.seen.refusals = 1000;
    const started = folder.start(APPLY);
    await started.printed(/Not connected yet/);
    started.child.kill("SIGINT");
    expect(await started.result).toMatchObject({ status: 1, stderr: expect.stringContaining("has not run") });
    server.seen.refusals = 0;
    await folder.succeed("resume -auto-approve");
    expect(remote("log")).toBe("ran\n");
  });
});

describe("a remote path", () => {
  test("reaches a POSIX shell as one word of text", () => {
    const paths = fc.sample(fc.string({ unit: fc.constantFrom(..."a -$`'\"\\*;\n~=é"), minLength: 2 }), { seed: 1 });
    const words = paths.map((path) => pathWord(path, "unix")).join(" ");
    const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words}`], { encoding: "utf8" });
    expect(printed.split("\0").slice(0, -1)).toEqual(paths.map((path) => `./${path}`));
  });

  test("on Windows is quoted, or else refused", () => {
    expect(pathWord("C:\\Program Files\\a&b", "windows")).toBe('"C:/Program Files/a&b"');
    expect(scriptCommand("C:/windows/temp/a.cmd", "windows")).toBe("C:/windows/temp/a.cmd");
    expect(scriptCommand("C:/a b/c.ps1", "windows")).toBe('& "C:/a b/c.ps1"');
    expect(() => pathWord("%TEMP%/a", "windows")).toThrow('cannot hold "%"');
  });
});
