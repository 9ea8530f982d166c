import { expect, test, vi } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { keptFiles, runBlock, variables } from "../testing/support.js";
import { startMoto } from "./moto-project.js";

const FILES = {
  "tests/network/main.tf": `resource "aws_vpc" "it" { cidr_block = "10.77.0.0/16" }
output "id" { value = aws_vpc.it.id }`,
  "main.tf": `variable "vpc" {}
resource "aws_subnet" "it" {
  vpc_id     = var.vpc
  cidr_block = "10.77.1.0/24"
}
resource "aws_instance" "it" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.it.id
}`,
  "tests/a.tftest.hcl": [
    'provider "aws" { region = "eu-west-3" }',
    runBlock("network", 'module { source = "./tests/network" }'),
    runBlock("server", variables({ vpc: "run.network.id" })),
  ].join("\n"),
};

test("a test that is killed while AWS starts an instance leaves nothing after -cleanup", async ({ onTestFinished }) => {
  const endpoint = await startMoto(onTestFinished);
  const describe = async (things: string): Promise<string> => {
    const headers = { authorization: "AWS4-HMAC-SHA256 Credential=test/20260101/eu-west-3/ec2/aws4_request" };
    const body = new URLSearchParams({ Action: `Describe${things}`, Version: "2016-11-15" });
    return (await fetch(endpoint, { method: "POST", headers, body })).text();
  };
  const folder = new ProcessFolder(FILES);
  Object.assign(folder.env, { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test", AWS_ENDPOINT_URL: endpoint });
  await folder.succeed(["init", ...folder.mirrors.map((mirror) => `-plugin-dir=${mirror}`)]);

  // The provider waits ten seconds before it asks whether a new instance runs.
  const { child, result } = folder.start("test");
  await vi.waitFor(async () => expect(await describe("Instances")).toContain("running"), {
    timeout: 180_000,
    interval: 250,
  });
  folder.powerOff(child);
  await result;
  expect(await folder.succeed("test -filter=none")).toContain("aws_instance.it, whose create was cut off");

  expect(await folder.succeed("test -cleanup")).toContain("Cleanup complete! 3 objects destroyed.");
  expect(await describe("Instances")).not.toContain("running");
  expect((await describe("Vpcs")) + (await describe("Subnets"))).not.toContain("10.77.");
  expect(keptFiles(folder)).toEqual([]);
});
