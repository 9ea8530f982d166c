import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { expect } from "vitest";
import { TERRAFORM_VERSION } from "../../src/config/version.js";
import { type Folder, jsonLines, ProcessFolder } from "../support/cli.js";

/** What a release left in a folder, its cloud and its store. Format 1 is of commit 51ed6c3. The scripts here tell how. */
export class Fixture extends ProcessFolder {
  constructor(name: "local" | "plan" | "http" | "s3" | "pg" | "lists" | "actions", format = 1) {
    super();
    extract({ file: `test/formats/fixtures/${format}/${name}.tar.gz`, cwd: this.root, sync: true });
  }

  /** What that release read from these files itself, but for the release of Terraform that it named. */
  get expected() {
    return JSON.parse(this.read("../expected.json"), (key, value) =>
      key === "terraform_version" ? TERRAFORM_VERSION : value,
    );
  }

  /** The remote store's objects by name. */
  get stored(): Map<string, Buffer> {
    const store = join(this.root, "store");
    const names = readdirSync(store, { recursive: true, encoding: "utf8" });
    const files = names.filter((name) => statSync(join(store, name)).isFile());
    return new Map(files.map((name) => [name, readFileSync(join(store, name))]));
  }

  /** Every run, event and value reads as it did then. */
  async expectWhole(reader: Folder = this): Promise<void> {
    const { runs, log, verify, status, state } = this.expected;
    expect(jsonLines(await reader.succeed("runs -json"))).toMatchObject(runs);
    expect(jsonLines(await reader.succeed("log -json"))).toMatchObject(log);
    expect(JSON.parse(await reader.succeed("journal verify -json"))).toMatchObject({ ...verify, sound: true });
    expect(JSON.parse(await reader.succeed("status -json"))).toMatchObject(status);
    expect(JSON.parse(await reader.succeed("state pull"))).toEqual(state);
  }

  /** The interrupted run ends with the password that only its secrets hold, and repeats no create. */
  async expectResumable(runner: Folder = this): Promise<void> {
    expect((await runner.run("resume -auto-approve")).status).toBe(3);
    await runner.succeed("resolve -adopt=db-1 sim_thing.db[0]");
    await runner.succeed("resume -auto-approve");
    expect(this.objects()).toEqual(["app0-1", "app1-1", "db-1", "net-1"]);
    expect(this.cloud.get("app1-1").secret).toBe("hunter2");
    await runner.succeed(`journal verify -head=${this.expected.verify.head}`);
  }
}
