import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { jsonLines, ProcessFolder } from "../support/cli.js";
import { block, inline, provisioned, proxyServer } from "../support/ssh.js";
import { certify, keygen, PASSWORD, Sshd, startAgent } from "./sshd.js";

const APPLY = "apply -auto-approve -no-color";
const PATIENCE = { timeout: 20_000 };
const WHO = inline("echo I am $(id -un)");

const fileOf = (path: string) => `\${file("${path}")}`;
const copy = (values: Record<string, unknown>) => block('provisioner "file"', values);
const said = (output: string) => Array.from(output.matchAll(/\(remote-exec\): (.+)/g), ([, line]) => line);
const isAboutConnection = (line: string) => /^( {2}|Connect)/.test(line);
const printed = (output: string) => said(output).filter((line) => !isAboutConnection(line));

/** Terraform does not order a script's lines against its own, so the two are compared apart. */
const linesByOrigin = (output: string) => ({
  connection: said(output).filter((line) => isAboutConnection(line) && !line.startsWith("  Proxy")),
  script: printed(output),
});

/** An error's text is wrapped to the width of a terminal. */
const unwrapped = (output: string) => output.replace(/Error: .*/s, (error) => error.replace(/\s+/g, " "));

async function setUp(...settings: string[]) {
  const folder = new ProcessFolder();
  const sshd = await new Sshd(folder).start(...settings);
  return { folder, sshd, login: { ...sshd.connection, password: PASSWORD } };
}

/** Applies a configuration to an empty state. */
async function apply(engine: "cairn" | "terraform", folder: ProcessFolder, text: string, words = APPLY) {
  for (const name of ["terraform.tfstate", "terraform.tfstate.cairn"])
    rmSync(folder.path(name), { recursive: true, force: true });
  folder.write("main.tf", text);
  if (engine === "cairn") return folder.run(words);
  const { code, stdout, stderr } = await folder.exec(engine, words.split(" "));
  return { status: code, stdout, output: stdout + stderr };
}

/** Both engines must end with this status and, if they succeed, print the same lines. It gives cairn's output. */
async function both(folder: ProcessFolder, text: string, status = 0): Promise<string> {
  const [theirs, ours] = [await apply("terraform", folder, text), await apply("cairn", folder, text)];
  expect(theirs.status, theirs.output).toBe(status);
  expect(ours.status, ours.output).toBe(status);
  if (status === 0) expect(linesByOrigin(ours.output)).toEqual(linesByOrigin(theirs.output));
  return unwrapped(ours.output);
}

async function cairn(folder: ProcessFolder, text: string, expected = 0): Promise<string> {
  const { status, output } = await apply("cairn", folder, text);
  expect(status, output).toBe(expected);
  return unwrapped(output);
}

describe("logging in", () => {
  test.each([
    ["password", "KbdInteractiveAuthentication no"],
    ["keyboard-interactive", "PasswordAuthentication no"],
  ])("by %s", async (method, setting) => {
    const { folder, sshd, login } = await setUp(setting);
    expect(await both(folder, provisioned(login, WHO))).toContain("I am tester");
    expect(sshd.log.match(new RegExp(`Accepted ${method}`, "g"))).toHaveLength(2);
    expect(await both(folder, provisioned({ ...login, password: "wrong" }, WHO), 1)).toContain("refused the password");
  });

  test("by a key and then a password, on IPv6", async () => {
    const { folder, sshd, login } = await setUp("AuthenticationMethods publickey,password");
    const key = keygen(folder.root, "key");
    sshd.authorise(readFileSync(`${key}.pub`, "utf8"));
    const text = provisioned(
      { ...login, host: "::1", private_key: `# A key.\n${readFileSync(key, "utf8")}# Its end.` },
      WHO,
    );
    expect((await apply("terraform", folder, text)).output).toContain("I am tester");
    expect(await cairn(folder, text)).toContain("I am tester");
  });

  test("by every form of every key that the tls provider makes", async () => {
    const { folder, sshd } = await setUp();
    const text = `
      resource "tls_private_key" "k" {
        for_each    = { RSA = "RSA", ED25519 = "ED25519", P256 = "ECDSA", P384 = "ECDSA", P521 = "ECDSA" }
        algorithm   = each.value
        ecdsa_curve = each.value == "ECDSA" ? each.key : null
      }
      resource "terraform_data" "authorised" {
        provisioner "local-exec" {
          command = "echo '\${join("", values(tls_private_key.k)[*].public_key_openssh)}' > ${sshd.root}/authorized_keys"
        }
      }
      resource "terraform_data" "a" {
        for_each   = { for it in setproduct(keys(tls_private_key.k), ["pem", "pem_pkcs8", "openssh"]) : join(" ", it) => it }
        depends_on = [terraform_data.authorised]
        ${block("connection", { ...sshd.connection, timeout: "20s" }, 'private_key = tls_private_key.k[each.value[0]]["private_key_${each.value[1]}"]')}
        ${WHO}
      }`;
    folder.write("main.tf", text);
    const init = ["init", `-plugin-dir=${folder.mirrors[1]}`];
    await folder.exec("terraform", init);
    expect((await apply("terraform", folder, text)).output.match(/I am tester/g)).toHaveLength(15);
    await folder.succeed(init);
    expect((await cairn(folder, text)).match(/I am tester/g)).toHaveLength(15);
  });

  test.each(["ed25519", "ecdsa", "rsa"])("by an %s certificate, from a file and from the agent", async (type) => {
    const folder = new ProcessFolder();
    const sshd = new Sshd(folder);
    const key = keygen(folder.root, "key", type);
    certify(keygen(sshd.root, "ca"), key, "-n", "tester");
    await sshd.start("TrustedUserCAKeys /run/host/ca.pub");
    const connection = { ...sshd.connection, private_key: fileOf(key) };
    expect(await cairn(folder, provisioned(connection, WHO), 1)).toContain("refused the private key");
    await both(folder, provisioned({ ...connection, certificate: fileOf(`${key}-cert.pub`) }, WHO));
    await startAgent(folder, key);
    await both(folder, provisioned(sshd.connection, WHO));
    expect(sshd.log.match(/Accepted publickey .*-CERT/g)).toHaveLength(4);
  });

  test("by the agent, which is forwarded, and whose preferred identity comes first", async () => {
    const { folder, sshd } = await setUp("MaxAuthTries 2");
    const keys = ["a", "b", "c", "right"].map((name) => keygen(folder.root, name));
    sshd.authorise(readFileSync(`${keys[3]}.pub`, "utf8"));
    await startAgent(folder, ...keys);
    const list = inline("ssh-add -l | wc -l");
    await both(folder, provisioned(sshd.connection, list), 1);
    for (const agent_identity of [keys[3], `${keys[3]}.pub`, "right"])
      expect(said(await both(folder, provisioned({ ...sshd.connection, agent_identity }, list))).at(-1)).toBe("4");
    const without = { ...sshd.connection, private_key: fileOf(keys[3]), agent: false };
    expect(await both(folder, provisioned(without, inline('echo "[$SSH_AUTH_SOCK]"')))).toContain("[]");
  });

  test("is tried again until the server is there", async () => {
    const folder = new ProcessFolder();
    const sshd = new Sshd(folder);
    folder.write("main.tf", provisioned({ ...sshd.connection, password: PASSWORD, timeout: "1m" }, WHO));
    const started = folder.start(APPLY);
    await started.printed(/Not connected yet: connect ECONNREFUSED/);
    await sshd.start();
    expect((await started.result).output).toContain("I am tester");
  });
});

describe("host_key", () => {
  test("takes each of the host's keys, and no password goes to a host with another", async () => {
    const { folder, sshd, login } = await setUp();
    const other = fileOf(`${keygen(folder.root, "other", "ecdsa")}.pub`);
    expect(await both(folder, provisioned({ ...login, host_key: other }, WHO), 1)).toContain("does not match host_key");
    expect(sshd.log).not.toContain("tester");
    await both(folder, provisioned({ ...login, host_key: sshd.read("host_ecdsa.pub") }, WHO));
    for (const type of ["ed25519", "rsa"])
      await cairn(folder, provisioned({ ...login, host_key: sshd.read(`host_${type}.pub`) }, WHO));
  });

  async function certified(type: string, authorityType: string, ...words: string[]) {
    const folder = new ProcessFolder();
    const sshd = new Sshd(folder);
    certify(keygen(sshd.root, "ca", authorityType), join(sshd.root, `host_${type}`), ...words);
    await sshd.start(`HostCertificate /run/host/host_${type}-cert.pub`, "RekeyLimit 64K");
    return { folder, sshd, login: { ...sshd.connection, password: PASSWORD, host_key: sshd.read("ca.pub") } };
  }

  test.each([
    ["ed25519", "rsa"],
    ["ecdsa", "ed25519"],
    ["rsa", "ecdsa"],
  ])("takes the CA of an %s host key, which is an %s key", async (type, authorityType) => {
    const { folder, sshd, login } = await certified(type, authorityType, "-h", "-n", "127.0.0.1");
    // So much output makes the server present its certificate again.
    const output = await cairn(folder, provisioned(login, inline("seq 40000 | tr -d '\\n'; echo"), WHO));
    expect(output).toContain("I am tester");
    const other = fileOf(`${keygen(folder.root, "other")}.pub`);
    expect(await both(folder, provisioned({ ...login, host_key: other }, WHO), 1)).toContain("is signed by SHA256:");
    await cairn(folder, provisioned({ ...login, host_key: sshd.read("host_ecdsa.pub") }, WHO));
  });

  test.each([
    ["is for elsewhere", ["-n", "elsewhere"]],
    ["has expired", ["-V", "-2d:-1d"]],
    ["is not valid yet", ["-V", "+1d:+2d"]],
  ])("refuses a certificate that %s", async (problem, words) => {
    const { folder, sshd, login } = await certified("ed25519", "ed25519", "-h", ...words);
    expect(await both(folder, provisioned(login, WHO), 1)).toContain(problem);
    expect(sshd.log).not.toContain("tester");
  });

  test("refuses a certificate that was altered after it was signed", async () => {
    const { sshd } = await certified("ed25519", "ecdsa", "-h", "-n", "127.0.0.2");
    const { distrustOf } = await import("../../src/providers/ssh/certificate.js");
    const [presented, ca] = ["host_ed25519-cert.pub", "ca.pub"].map((it) =>
      Buffer.from(sshd.read(it).split(" ")[1], "base64"),
    );
    expect(distrustOf(presented, "127.0.0.2", [ca], Date.now())).toBeUndefined();
    presented.write("127.0.0.1", presented.indexOf("127.0.0.2"));
    expect(distrustOf(presented, "127.0.0.1", [ca], Date.now())).toContain("wrong signature");
  });
});

describe("the way to the host", () => {
  test("leads through a bastion, which has its own key, port and check", async () => {
    const { folder, sshd, login } = await setUp();
    const key = keygen(folder.root, "key");
    const bastion = await new Sshd(folder)
      .authorise(readFileSync(`${key}.pub`, "utf8"))
      .start("AuthenticationMethods publickey", `PermitOpen 127.0.0.1:${sshd.port}`);
    const connection = {
      ...login,
      bastion_host: "127.0.0.1",
      bastion_port: bastion.port,
      bastion_private_key: fileOf(key),
    };
    const [host_key, bastion_host_key] = [sshd, bastion].map((it) => it.read("host_ecdsa.pub"));
    folder.write("large", randomBytes(5 << 20));
    await both(
      folder,
      provisioned(connection, copy({ source: "large", destination: "large" }), inline("sha1sum large")),
    );
    // Terraform checks the bastion against its own key only since 1.16.
    await cairn(folder, provisioned({ ...connection, host_key, bastion_host_key }, WHO));
    const wrong = provisioned({ ...connection, host_key, bastion_host_key: host_key }, WHO);
    expect(await cairn(folder, wrong, 1)).toContain("does not match bastion_host_key");
    expect(bastion.log.match(/Accepted publickey/g)).toHaveLength(5);
  });

  test.each(["http", "socks5"] as const)("leads through a proxy by %s", async (scheme) => {
    const { folder, sshd, login } = await setUp();
    const proxy = await proxyServer(scheme);
    await cairn(folder, provisioned({ ...login, ...proxy.connection, bastion_host: "localhost" }, WHO));
    expect(proxy.asked).toEqual([sshd.port]);
    expect(sshd.log.match(/Accepted password/g)).toHaveLength(2);
  });
});

describe("remote-exec", () => {
  test("runs lines and scripts on a terminal, and empties them afterwards", async () => {
    const { folder, sshd, login } = await setUp();
    folder.write("plain.sh", "echo plain");
    folder.write("bash.sh", "#!/bin/bash\necho ${BASH:+bash}");
    const provisioners = [
      inline("x=kept", "false", "echo $x >&2", "test -t 0 && echo $TERM", "printf 'a\\rb\\n'"),
      block('provisioner "remote-exec"', { script: "plain.sh" }),
      block('provisioner "remote-exec"', { scripts: ["bash.sh", "plain.sh"] }),
      block('provisioner "remote-exec"', { inline: ["exit 3"] }, "on_failure = continue"),
    ];
    const output = await both(folder, provisioned(login, ...provisioners));
    expect(printed(output)).toEqual(["kept", "xterm", "a", "b", "plain", "bash", "plain"]);
    const left = readdirSync(join(sshd.root, "tmp")).map((name) => sshd.read(`tmp/${name}`));
    expect(left.filter(Boolean)).toEqual(Array(2).fill("#!/bin/sh\nexit 3\n"));
    expect(await both(folder, provisioned(login, inline("echo why", "exit 3")), 1)).toMatch(/status 3\..*\s+why/);
  });

  // Terraform prints such a line at some time after its provisioner has ended, so it is no measure here.
  test("prints a last line that has no line end before the next provisioner starts", async () => {
    const { folder, login } = await setUp();
    const lines = said(await cairn(folder, provisioned(login, inline("printf first"), inline("printf second"))));
    const connecting = "Connecting to remote host via SSH...";
    const steps = lines.filter((line) => line === connecting || !isAboutConnection(line));
    expect(steps).toEqual([connecting, "first", connecting, "second"]);
  });

  test("sends Terraform's messages with -json", async () => {
    const { folder, login } = await setUp();
    const messagesOf = async (engine: "cairn" | "terraform") =>
      jsonLines((await apply(engine, folder, provisioned(login, WHO), "apply -auto-approve -json")).stdout)
        .filter(({ type }) => type.startsWith("provision"))
        .map(({ type, hook, "@message": message }) => ({ type, hook, message }));
    expect(await messagesOf("cairn")).toEqual(await messagesOf("terraform"));
  });

  test("works where the server gives no terminal and forwards no agent, and keeps script_path as text", async () => {
    const { folder, sshd, login } = await setUp("PermitTTY no", "AllowAgentForwarding no");
    await startAgent(folder, keygen(folder.root, "key"));
    await cairn(folder, provisioned({ ...login, script_path: "-it's $(touch ran) %RAND%" }, WHO));
    expect(readdirSync(sshd.home)).toEqual([expect.stringMatching(/^-it's \$\(touch ran\) \d+$/)]);
  });

  test("keeps a quiet connection alive", async () => {
    const { folder, sshd, login } = await setUp("LogLevel DEBUG1");
    await cairn(folder, provisioned(login, inline("sleep 2.5")));
    expect(sshd.log).toContain("rtype keepalive@openssh.com");
  });

  test("a script whose connection is lost has failed", async () => {
    const { folder, login } = await setUp();
    const hangUp = inline(
      "for pid in $PPID $(cut -d' ' -f4 /proc/$PPID/stat); do grep -q sshd /proc/$pid/comm && kill -9 $pid && break; done",
      "sleep 5",
    );
    expect(await both(folder, provisioned(login, hangUp), 1)).toContain("the connection was lost");
  });

  const HELD = inline("echo $$ > pid", "echo begun", "until test -e go; do sleep 0.05; done", "echo run >> log");

  test("the first Ctrl-C lets a script finish", async () => {
    const { folder, sshd, login } = await setUp();
    folder.write("main.tf", provisioned(login, HELD));
    const started = folder.start(APPLY);
    await started.printed(/begun/);
    started.child.kill("SIGINT");
    await started.printed(/Interrupt|Stopping/i);
    writeFileSync(join(sshd.home, "go"), "");
    await started.result;
    expect(sshd.read("home/log")).toBe("run\n");
    expect(await folder.succeed("plan")).toContain("No changes");
  });

  test.each([["SIGKILL"], ["SIGINT", "SIGTERM"]] as const)(
    "%s cuts a script off and leaves a doubt",
    async (...signals) => {
      const { folder, sshd, login } = await setUp();
      folder.write("main.tf", provisioned(login, HELD));
      const started = folder.start(APPLY);
      await started.printed(/begun/);
      for (const signal of signals) {
        started.child.kill(signal);
        await new Promise((resolve) => setTimeout(resolve, 400));
      }
      await started.result;
      await expect.poll(() => existsSync(`/proc/${sshd.read("home/pid").trim()}/fd/0`), PATIENCE).toBe(false);
      writeFileSync(join(sshd.home, "go"), "");
      expect((await folder.run("resume -auto-approve")).status).toBe(3);
      await folder.succeed("resume -auto-approve -in-doubt=retry");
      expect(sshd.read("home/log")).toBe("run\n");
    },
  );
});

describe("file", () => {
  test("leaves the same files as Terraform", async () => {
    const { folder, sshd, login } = await setUp();
    folder.write("app/run.sh", "run", 0o755);
    folder.write("app/deep/er/é x", randomBytes(100_000));
    folder.write("app/empty", "");
    mkdirSync(folder.path("app/nothing"));
    symlinkSync("deep", folder.path("app/link"));
    const text = provisioned(
      login,
      inline("mkdir whole contents"),
      copy({ source: "app", destination: "whole" }),
      copy({ source: "app/", destination: "contents" }),
      copy({ source: "app", destination: "renamed" }),
      copy({ source: "app/run.sh", destination: "/run/host/home/it's $HOME; `id` *" }),
      copy({ content: "é\n", destination: "text" }),
      copy({ content: "", destination: "blank" }),
      inline(
        "find . -mindepth 1 -printf '%m %y %p\\n' | sort",
        "find . -type f -exec sha1sum {} + | sort",
        "rm -r ./*",
      ),
    );
    expect(await both(folder, text)).toContain("644 f ./whole/app/link/er/é x");
    expect(readdirSync(sshd.home)).toEqual([]);
  });

  test("goes into a folder, and says what the server cannot write", async () => {
    const { folder, sshd, login } = await setUp();
    folder.write("dir/a", "a");
    const into = [copy({ source: "dir/a", destination: "/tmp/" }), copy({ content: "b", destination: "~/" })];
    await cairn(folder, provisioned(login, ...into));
    expect([sshd.read("tmp/a"), sshd.read("home/tf-file-content")]).toEqual(["a", "b"]);
    const failure = (values: Record<string, string>) => cairn(folder, provisioned(login, copy(values)), 1);
    expect(await failure({ content: "b", destination: "/run/host/b" })).toContain("Permission denied");
    expect(await failure({ content: "b", destination: "missing/b" })).toContain("No such file or directory");
    expect(await failure({ source: "dir/", destination: "missing" })).toMatch(/missing: No/);
  });

  test.each([
    ["PATH=/nowhere", "scp: not found"],
    ["echo Log in as ubuntu; exit", 'printed "Log in as ubuntu"'],
    ["printf '\\0\\0'; head -c 100000 > /dev/null; exit 9", "status 9"],
    ["printf '\\0\\0'; head -c 100000 > /dev/null; kill -9 $PPID; exit", "the connection was lost"],
  ])("fails on a server that does: %s", async (before, message) => {
    const { folder, login } = await setUp(`ForceCommand ${before}; eval "$SSH_ORIGINAL_COMMAND"`);
    execFileSync("truncate", ["--size=20M", folder.path("large")]);
    expect(await cairn(folder, provisioned(login, copy({ source: "large", destination: "x" })), 1)).toContain(message);
  });
});
