import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { listen } from "../support/proxies.js";
import { variable } from "./backend-stores.js";

const FOREVER = "2099-01-01T00:00:00Z";
const role = (name: string) => `arn:aws:iam::111122223333:role/${name}`;

/** Stands in for S3, STS, sign-on and a container's agent. A role's key spells out who assumed it. */
async function serveAws() {
  const keys = new Set<string>();
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const [, key, service] = /Credential=([^/]*)\/\d+\/[^/]*\/(\w+)/.exec(request.headers.authorization ?? "") ?? [];
    const action = form.get("Action");
    const json = (data: object) => response.setHeader("content-type", "application/json").end(JSON.stringify(data));
    const xml = (content: string) =>
      response.end(`<${action}Response><${action}Result>${content}</${action}Result></${action}Response>`);
    if (request.url === "/container") {
      return json({ AccessKeyId: "CONTAINER", SecretAccessKey: "s", Token: "t", Expiration: FOREVER });
    }
    if (request.url?.startsWith("/federation")) {
      return json({
        roleCredentials: { accessKeyId: "SSO", secretAccessKey: "s", sessionToken: "t", expiration: 4e12 },
      });
    }
    if (action === "GetCallerIdentity") return xml(`<Arn>${role("any")}</Arn><Account>111122223333</Account>`);
    if (action) {
      const id = `${key ?? form.get("WebIdentityToken")}.${form.get("RoleArn")?.split("/")[1]}`;
      const rest = `<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${FOREVER}</Expiration>`;
      return xml(`<Credentials><AccessKeyId>${id}</AccessKeyId>${rest}</Credentials>`);
    }
    if (service === "s3") keys.add(key);
    if (request.url?.includes("list-type")) return response.end("<ListBucketResult></ListBucketResult>");
    return response.writeHead(404).end("<Error><Code>NoSuchKey</Code></Error>");
  });
  return { keys, url: `http://127.0.0.1:${await listen(server)}` };
}

const keysOf = (section: string, id: string) => `[${section}]\naws_access_key_id = ${id}\naws_secret_access_key = s\n`;
const assuming = (name: string, source: string) => `role_arn = ${role(name)}\nsource_profile = ${source}\n`;
const START_URL = "https://start.invalid/";

const FILES = {
  ".aws/credentials": keysOf("default", "DEFAULT") + keysOf("a", "A") + keysOf("b", "B"),
  ".aws/config": [
    keysOf("profile a", "OUTRANKED"),
    `${keysOf("profile both", "BOTH")}${assuming("first", "a")}`,
    `[profile chain]\n${assuming("second", "both")}`,
    `${keysOf("profile own", "OWN")}role_arn = ${role("own")}\n`,
    `${keysOf("profile self", "SELF")}${assuming("self", "self")}`,
    `[profile lent]\nrole_arn = ${role("lent")}\ncredential_source = Environment\n`,
    "[profile bare]\nregion = eu-west-3\n",
  ].join(""),
  [`.aws/sso/cache/${createHash("sha1").update(START_URL).digest("hex")}.json`]: `{"accessToken":"t","expiresAt":"${FOREVER}"}`,
  config1: keysOf("profile x", "X1") + keysOf("profile y", "Y"),
  config2: `${keysOf("profile x", "X2")}[profile z]\n${assuming("z", "y")}
[profile program]\ncredential_process = echo '{"Version":1,"AccessKeyId":"PROGRAM","SecretAccessKey":"s"}'
[profile sso]\nsso_start_url = ${START_URL}\nsso_region = eu-west-1\nsso_account_id = 1\nsso_role_name = r\n`,
  keys1: keysOf("default", "K1"),
  keys2: keysOf("default", "K2"),
  token: "TOKEN",
};

const KEYS = "ACCESS_KEY_ID=ENV SECRET_ACCESS_KEY=s";
const OLD_KEYS = "ACCESS_KEY=OLD SECRET_KEY=s";
const WEB = `ROLE_ARN=${role("web")} WEB_IDENTITY_TOKEN_FILE=../home/token`;
const CONTAINER = "CONTAINER_CREDENTIALS_FULL_URI=SERVER/container";
const CONFIGS = 'shared_config_files = ["~/config2", "~/config1"]';

test.each([
  ["", "DEFAULT_PROFILE=a", "A"],
  ["", "DEFAULT_PROFILE=a PROFILE=b", "B"],
  ["", `PROFILE=a ${KEYS}`, "ENV"],
  ["", `PROFILE=missing ${CONTAINER}`, undefined],
  ["", `DEFAULT_PROFILE=missing ${CONTAINER}`, "CONTAINER"],
  ["", OLD_KEYS, "OLD"],
  ["", `${OLD_KEYS} ${KEYS}`, "ENV"],
  ["", `${WEB} PROFILE=a`, "TOKEN.web"],
  ["", `${WEB} ${KEYS}`, "ENV"],
  ["", "SHARED_CONFIG_FILE=~/config1 CONFIG_FILE=../home/config2 PROFILE=x", "X1"],
  ["", "SHARED_CONFIG_FILE=~/config2 PROFILE=program", "PROGRAM"],
  ["", "SHARED_CONFIG_FILE=~/config2 PROFILE=sso", "SSO"],
  ['profile = "a"', `${KEYS} PROFILE=b`, "A"],
  ['profile = "bare"', `${KEYS} ${CONTAINER}`, "CONTAINER"],
  ['profile = "both"', "", "A.first"],
  ['profile = "chain"', "", "BOTH.first.second"],
  ['profile = "own"', "", "OWN.own"],
  ['profile = "self"', "", "SELF.self"],
  ['profile = "lent"', OLD_KEYS, "OLD.lent"],
  [CONFIGS, "PROFILE=x", "X2"],
  [CONFIGS, "PROFILE=z", "Y.z"],
  ['shared_credentials_files = ["$HOME/keys1"]', "SHARED_CREDENTIALS_FILE=~/keys2", "K1"],
  ['shared_credentials_file = "~/keys1"', "SHARED_CREDENTIALS_FILE=~/keys2", "K2"],
  [`assume_role = { role_arn = "${role("set")}" }`, "DEFAULT_PROFILE=b", "B.set"],
  [
    `access_key = "SET"\nsecret_key = "s"\nassume_role_with_web_identity = { role_arn = "${role("web")}", web_identity_token = "TOKEN" }`,
    KEYS,
    "SET",
  ],
])("with settings %j and variables %j both tools sign as %s", async (settings, variables, expected) => {
  // This also refuses to run outside the tests' own network.
  variable("CAIRN_TEST_AWS_ENDPOINT");
  const { keys, url } = await serveAws();
  const block = `backend "s3" {\nbucket = "bucket"\nkey = "k"\nregion = "us-east-1"\nuse_path_style = true\n${settings}\n}`;
  const folder = new ProcessFolder({ "main.tf": `terraform {\n${block}\n}\n` });
  for (const [name, content] of Object.entries(FILES)) folder.write(`../home/${name}`, content);
  for (const service of ["S3", "STS", "SSO"]) folder.env[`AWS_ENDPOINT_URL_${service}`] = url;
  for (const [name, value] of variables.split(" ").map((pair) => pair.split("="))) {
    if (name) folder.env[`AWS_${name}`] = value.replace("SERVER", url);
  }
  const words = ["init", "-reconfigure", `-plugin-dir=${folder.mirrors[0]}`];
  for (const run of [() => folder.exec("terraform", words), () => folder.run(words)]) {
    keys.clear();
    const { stderr } = await run();
    expect([[...keys], stderr === ""], stderr).toEqual(expected ? [[expected], true] : [[], false]);
  }
});
