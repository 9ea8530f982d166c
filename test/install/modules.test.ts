import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { formatModuleSource, parseModuleSource } from "../../src/config/module-source.js";
import { copyFromModule } from "../../src/install/modules/from-module.js";
import { Project } from "./project.js";
import { publishModule, zipOf } from "./server.js";

const VPC = "acme/vpc/aws";

test.each([
  ["./a/../b/", "./b"],
  ["..\\a", "../a"],
  ["acme/vpc/aws//modules/x", "registry.terraform.io/acme/vpc/aws//modules/x"],
  ["Example.COM:8443/Acme/vpc/aws", "example.com:8443/Acme/vpc/aws"],
  ["github.com/acme/vpc", "git::https://github.com/acme/vpc.git"],
  ["github.com/acme/vpc/sub", "git::https://github.com/acme/vpc.git//sub"],
  ["github.com/acme/vpc//sub?ref=v1", "git::https://github.com/acme/vpc.git//sub?ref=v1"],
  ["bitbucket.org/acme/vpc.git", "git::https://bitbucket.org/acme/vpc.git"],
  [
    "git@example.com:acme/vpc.git//sub?ref=a/b&depth=1",
    "git::ssh://git@example.com/acme/vpc.git//sub?depth=1&ref=a%2Fb",
  ],
  ["git::https://example.com/vpc.git//./sub/?ref=a/b", "git::https://example.com/vpc.git//sub?ref=a/b"],
  ["/srv/vpc", "file:///srv/vpc"],
])("%s is recorded as %s", (written, recorded) => {
  expect(formatModuleSource(parseModuleSource(written))).toBe(recorded);
});

test("local calls are recorded as Terraform records them", async () => {
  const project = await Project.create();
  project.write("m/main.tf", 'module "n" { source = "./n" }');
  project.write("m/n/main.tf", "");
  await project.call("./x/../m/");
  expect(project.read(".terraform/modules/modules.json")).toBe(
    '{"Modules":[{"Key":"","Source":"","Dir":"."},{"Key":"m","Source":"./m","Dir":"m"},{"Key":"m.n","Source":"./n","Dir":"m/n"}]}',
  );
});

test.each([
  ["./absent", /absent/],
  ["./", /itself/],
  ["modules/vpc", /must be a path/],
  ["acme/absent/aws", /has no module acme\/absent\/aws/],
  ["acme/vpc/aws//../..", /out of the package/],
  ["gcs::https://bucket.invalid/m.zip", /"gcs" sources/],
  ["hg::https://example.invalid/m", /"hg" sources/],
])("%s is refused", async (source, message) => {
  await expect((await Project.create()).call(source)).rejects.toThrow(message);
});

describe("from a registry", () => {
  async function published() {
    const project = await Project.create();
    for (const version of ["1.0.0", "1.2.0", "2.0.0"]) {
      const files = { "main.tf": `# ${version}`, "sub/main.tf": 'module "top" { source = "../" }' };
      await publishModule(project.server, VPC, version, files);
    }
    return project;
  }

  test("the newest allowed version is installed, with the modules that it calls", async () => {
    const project = await published();
    await project.call(`${VPC}//sub`, 'version = "~> 1.0"');
    expect(project.manifest().slice(1)).toEqual([
      { Key: "m", Source: `registry.terraform.io/${VPC}//sub`, Version: "1.2.0", Dir: ".terraform/modules/m/sub" },
      { Key: "m.top", Source: "./..", Dir: ".terraform/modules/m" },
    ]);
  });

  test("a run's module is installed under its file's name, as Terraform installs it", async () => {
    const project = await published();
    project.write("tests/01 a.tftest.hcl", `run "up" {\nmodule {\nsource = "${VPC}//sub"\nversion = "1.0.0"\n}\n}`);
    await project.modules();
    const Key = "test.tests.01 a.up";
    expect(project.manifest().slice(1)).toEqual([
      { Key, Source: `registry.terraform.io/${VPC}//sub`, Version: "1.0.0", Dir: `.terraform/modules/${Key}/sub` },
      { Key: `${Key}.top`, Source: "./..", Dir: `.terraform/modules/${Key}` },
    ]);
  });

  test("it stays until the constraint or -upgrade asks for another", async () => {
    const project = await published();
    await project.call(VPC, 'version = "1.0.0"');
    await project.call(VPC, 'version = "< 2"');
    expect(project.read(".terraform/modules/m/main.tf")).toBe("# 1.0.0");
    await project.modules({ upgrade: true });
    expect(project.read(".terraform/modules/m/main.tf")).toBe("# 1.2.0");
    await project.call(VPC, 'version = ">= 2"');
    expect(project.read(".terraform/modules/m/main.tf")).toBe("# 2.0.0");
  });

  test("a failed upgrade keeps what was installed", async () => {
    const project = await published();
    await project.call(VPC);
    project.server.routes.delete(`/files/${VPC}/2.0.0.zip`);
    await expect(project.modules({ upgrade: true })).rejects.toThrow("There is nothing at");
    expect(project.read(`${project.manifest()[1].Dir}/main.tf`)).toBe("# 2.0.0");
  });

  test("a package that several calls share is fetched once", async () => {
    const project = await published();
    project.write("main.tf", `module "a" { source = "${VPC}" }\nmodule "b" { source = "${VPC}//sub" }`);
    await project.modules();
    expect(project.server.requests).toHaveLength(3);
    expect(project.read(".terraform/modules/b/main.tf")).toBe("# 2.0.0");
  });

  test("the location may be in the body, and name a folder", async () => {
    const project = await published();
    project.server.routes.set(`/modules/${VPC}/2.0.0/download`, { location: `/files/${VPC}/2.0.0.zip//sub` });
    await project.call(VPC);
    expect(project.manifest()[1].Dir).toBe(".terraform/modules/m/sub");
  });

  test("neither a registry nor a package can point at the user's files", async () => {
    const project = await published();
    project.server.routes.set(`/modules/${VPC}/2.0.0/download`, { location: `file://${project.root}` });
    await expect(project.call(VPC)).rejects.toThrow("a file on this machine");
    await publishModule(project.server, VPC, "3.0.0", { "main.tf": 'module "up" { source = "../../.." }' });
    await expect(project.call(VPC)).rejects.toThrow("leaves its package");
  });

  test("a call's name cannot choose the folder that is replaced", async () => {
    const project = await published();
    project.write("kept/file", "mine");
    project.write("main.tf", `module "../../kept" { source = "${VPC}" }`);
    await expect(project.modules()).rejects.toThrow(/name/);
    expect(project.list("kept")).toEqual(["file"]);
  });

  test.each([
    [VPC, `registry.opentofu.org/${VPC}`],
    ["s3::https://bucket.invalid/m.zip", "s3::https://bucket.invalid/m.zip"],
    ["b.s3.amazonaws.com/m.zip//a", "s3::https://s3.amazonaws.com/b/m.zip//a"],
    ["s3::b.s3-eu-west-1.amazonaws.com/m.zip", "s3::https://s3-eu-west-1.amazonaws.com/b/m.zip"],
    ["b.s3.eu-west-2.amazonaws.com/m.zip?version=3", "s3::https://s3.eu-west-2.amazonaws.com/b/m.zip?version=3"],
    ["oci://registry.invalid/a/b//c?tag=1", "oci://registry.invalid/a/b//c?tag=1"],
  ])("%s is used as another tool installed it", async (source, Source) => {
    const project = await Project.create();
    const record = { Key: "m", Source, Dir: ".terraform/modules/m" };
    project.write(".terraform/modules/m/main.tf", "");
    project.write(".terraform/modules/modules.json", JSON.stringify({ Modules: [record] }));
    await project.call(source);
    expect(project.manifest()[1]).toEqual(record);
    expect(project.server.requests).toEqual([]);
  });

  test("-from-module fills an empty folder only", async () => {
    const project = await published();
    const copy = () => project.run((installation) => copyFromModule(VPC, installation));
    await copy();
    expect(project.read("main.tf")).toBe("# 2.0.0");
    await expect(copy()).rejects.toThrow("not empty");
  });
});

test.each([
  ["a header", (_request, response) => response.writeHead(200, { "X-Terraform-Get": "./m.zip" }).end()],
  ["a meta tag", Buffer.from('<html><head><meta content="./m.zip" name="terraform-get" /></head>')],
])("a page may point to the source with %s", async (_name, page) => {
  const project = await Project.create();
  project.server.routes.set("/page", page).set("/m.zip", await zipOf({ "main.tf": "# found" }));
  await project.call(`http://me:s3cret@${project.server.host}/page?key=s3cret`);
  expect(project.read(".terraform/modules/m/main.tf")).toBe("# found");
  expect(project.server.requests[0]).toEqual({
    url: "/page?key=s3cret&terraform-get=1",
    authorization: `Basic ${btoa("me:s3cret")}`,
  });
  expect(project.lines.join()).not.toContain("s3cret");
});

describe("from git", () => {
  async function repository() {
    const project = await Project.create();
    const identity = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"];
    const git = (...words) =>
      execFileSync("git", [...identity, ...words], {
        cwd: project.path("../repo"),
        env: project.environment,
        encoding: "utf8",
      }).trim();
    const commit = (text) => {
      project.write("../repo/sub/main.tf", text);
      git("add", ".");
      git("commit", "--quiet", "-m", text.slice(2));
      return git("rev-parse", "HEAD");
    };
    project.write("../repo/README", "");
    git("init", "--quiet", "--initial-branch=main");
    const first = commit("# first");
    git("tag", "v1+a");
    git("branch", "topic/old");
    commit("# second");
    return { project, first, source: `git::file://${project.path("../repo")}//sub` };
  }

  test.each([
    ["", "# second"],
    ["?depth=1", "# second"],
    ["?ref=v1+a", "# first"],
    ["?ref=topic/old", "# first"],
    ["?ref=topic/old&depth=1", "# first"],
    ["?ref=COMMIT", "# first"],
    ["?ref=COMMIT&depth=1", "# first"],
  ])("%j gives %j", async (query, text) => {
    const { project, first, source } = await repository();
    project.environment.GIT_INDEX_FILE = project.path("users-index");
    await project.call(source + query.replace("COMMIT", first));
    expect(project.read(".terraform/modules/m/sub/main.tf")).toBe(text);
    expect(project.has(".terraform/modules/m/.git/shallow")).toBe(query.includes("depth"));
    expect(project.has("users-index")).toBe(false);
  });

  test("an scp-like address goes through ssh", async () => {
    const { project } = await repository();
    project.environment.GIT_SSH = project.write("../ssh", '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n');
    chmodSync(project.environment.GIT_SSH, 0o755);
    await project.call(`git@example.invalid:${project.path("../repo")}//sub`);
    expect(project.read(".terraform/modules/m/sub/main.tf")).toBe("# second");
  });

  test("a missing ref is git's to explain", async () => {
    const { project, source } = await repository();
    await expect(project.call(`${source}?ref=absent`)).rejects.toThrow(/git could not fetch it.*absent/s);
  });

  test.each([
    ["git::file:///absent?ref=--upload-pack=false", "no branch"],
    ["git::file:///absent?depth=1%20--bare", "whole number"],
    ["git::ssh://-oProxyCommand=false/m", "dash"],
    ["git::ssh://%2DoProxyCommand=false@example.invalid/m", "dash"],
    ["git::ext://false", "protocol"],
    ["git::--upload-pack=false", "must be a path"],
  ])("%s is refused before git runs", async (source, message) => {
    const project = await Project.create();
    project.environment.PATH = project.root;
    await expect(project.call(source)).rejects.toThrow(message);
  });
});
