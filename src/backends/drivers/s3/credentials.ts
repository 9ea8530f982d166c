import { resolve } from "node:path";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import type { UndiciHttpHandler } from "@smithy/undici-http-handler";
import { fail } from "../../../syntax/diagnostic.js";
import { messageOf } from "../../../system/faults.js";
import { type BackendSettings, invalidSetting } from "../../settings.js";
import { type Profile, type Profiles, pathIn, refuseMissingProfile } from "./profiles.js";

// The SDK's own chain ranks its sources differently from Terraform's, and so could use another account.
// The ranking is therefore made here, and the SDK is only asked for one source at a time.

type Credentials = NonNullable<S3ClientConfig["credentials"]>;

/** What every client of the SDK takes. */
export interface SdkSettings {
  readonly region?: string;
  readonly endpoint?: string;
  readonly ignoreConfiguredEndpointUrls: true;
  readonly profile: string;
  readonly credentials?: Credentials;
  readonly requestHandler: UndiciHttpHandler;
  readonly maxAttempts: number;
  readonly retryMode?: string;
  readonly useFipsEndpoint?: boolean;
  readonly useDualstackEndpoint?: boolean;
}

export interface CredentialSources {
  readonly settings: BackendSettings;
  readonly directory: string;
  readonly profiles: Profiles;
  readonly sts: SdkSettings;
  readonly sso: SdkSettings;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1 };
const DURATION_PART = /(\d+(?:\.\d+)?)([hms])/g;

/** Plain keys need none of these, and they are slow to load. */
const providers = (): Promise<typeof import("@aws-sdk/credential-providers")> =>
  import("@aws-sdk/credential-providers");

const refuse = (problem: string): never => fail("No AWS credentials", problem);

function durationSeconds(role: BackendSettings): number | undefined {
  const text = role.text("duration");
  if (text === undefined) return undefined;
  if (text.replace(DURATION_PART, "") !== "") invalidSetting("duration", 'it must be like "1h30m"');
  const parts = [...text.matchAll(DURATION_PART)].map(
    ([, amount, unit = ""]) => Number(amount) * (UNIT_SECONDS[unit] ?? 0),
  );
  return Math.round(parts.reduce((sum, part) => sum + part));
}

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

const policyArnsOf = (role: BackendSettings): { arn: string }[] | undefined =>
  unlessEmpty(role.texts("policy_arns").map((arn) => ({ arn })));

const keys = (accessKeyId?: string, secretAccessKey?: string, sessionToken?: string): Credentials | undefined =>
  accessKeyId && secretAccessKey
    ? { accessKeyId, secretAccessKey, sessionToken: sessionToken || undefined }
    : undefined;

function keysInSettings(settings: BackendSettings): Credentials | undefined {
  const parts = ["access_key", "secret_key", "token"].map((name) => settings.text(name));
  if (!parts.some(Boolean)) return undefined;
  return keys(...parts) ?? invalidSetting("access_key", "it and secret_key must be given together, also for a token");
}

function keysInEnvironment({ environment: variables }: BackendSettings): Credentials | undefined {
  return keys(
    variables.AWS_ACCESS_KEY_ID || variables.AWS_ACCESS_KEY,
    variables.AWS_SECRET_ACCESS_KEY || variables.AWS_SECRET_KEY,
    variables.AWS_SESSION_TOKEN,
  );
}

const keysInProfile = ({ entries }: Profile): Credentials | undefined =>
  keys(entries.aws_access_key_id, entries.aws_secret_access_key, entries.aws_session_token);

/** `role` may be absent from the settings, and then it is all in the environment. */
async function webIdentity(role: BackendSettings, { directory, sts }: CredentialSources): Promise<Credentials> {
  const common = {
    clientConfig: sts,
    roleArn: role.required("role_arn", "AWS_ROLE_ARN"),
    roleSessionName: role.text("session_name", "AWS_ROLE_SESSION_NAME"),
    policy: role.text("policy"),
    policyArns: policyArnsOf(role),
    durationSeconds: durationSeconds(role),
  };
  const webIdentityToken = role.text("web_identity_token");
  if (webIdentityToken) return (await providers()).fromWebToken({ ...common, webIdentityToken });
  const file = role.required("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE");
  return (await providers()).fromTokenFile({ ...common, webIdentityTokenFile: pathIn(directory, file, role) });
}

async function ofContainer({ environment }: BackendSettings): Promise<Credentials | undefined> {
  const isOffered =
    environment.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI || environment.AWS_CONTAINER_CREDENTIALS_FULL_URI;
  return isOffered ? (await providers()).fromHttp({}) : undefined;
}

async function ofInstance(settings: BackendSettings): Promise<Credentials> {
  const none = "None were found in the settings, the environment or a profile";
  if (settings.flag("skip_metadata_api_check", "AWS_EC2_METADATA_DISABLED")) refuse(`${none}.`);
  if (settings.environment.AWS_METADATA_URL) {
    invalidSetting("AWS_METADATA_URL", "cairn does not support it; set AWS_EC2_METADATA_SERVICE_ENDPOINT instead");
  }
  const provider = (await providers()).fromInstanceMetadata({});
  return () =>
    provider().catch((caught: unknown) => refuse(`${none}, and the instance gave none: ${messageOf(caught)}.`));
}

async function ofNamedSource(source: string, settings: BackendSettings): Promise<Credentials> {
  if (source === "Ec2InstanceMetadata") return ofInstance(settings);
  if (source !== "Environment" && source !== "EcsContainer") {
    refuse("A profile's credential_source must be Environment, EcsContainer or Ec2InstanceMetadata.");
  }
  const found = source === "Environment" ? keysInEnvironment(settings) : await ofContainer(settings);
  return found ?? refuse(`The profile's credential_source is ${source}, which offers none.`);
}

/** What a profile has before it assumes its role. `visited` are the profiles that have led to it. */
async function beforeRole(
  profile: Profile,
  sources: CredentialSources,
  visited: readonly string[],
): Promise<Credentials> {
  const { name, entries, origins } = profile;
  const { settings, profiles, sso } = sources;
  const own = keysInProfile(profile);
  const source = entries.source_profile;
  // Only for the selected profile does a source outrank its own keys.
  if (own && (!source || source === name || visited.length > 0)) return own;
  if (source) return ofProfile(profiles.all.get(source) ?? refuseMissingProfile(source), sources, [...visited, name]);
  if (entries.credential_source) return ofNamedSource(entries.credential_source, settings);
  const single = origins.sso_session ?? origins.sso_start_url;
  if (single) return (await providers()).fromSSO({ ...single, profile: name, clientConfig: sso });
  if (origins.credential_process)
    return (await providers()).fromProcess({ ...origins.credential_process, profile: name });
  if (origins.login_session)
    return (await providers()).fromLoginCredentials({ ...origins.login_session, profile: name });
  return (await ofContainer(settings)) ?? ofInstance(settings);
}

async function ofProfile(
  profile: Profile,
  sources: CredentialSources,
  visited: readonly string[] = [],
): Promise<Credentials> {
  const { name, entries } = profile;
  const { role_arn: roleArn, role_session_name: roleSessionName, web_identity_token_file: file } = entries;
  if (visited.includes(name)) refuse(`The profile ${JSON.stringify(name)} is its own source_profile.`);
  if (!roleArn) return beforeRole(profile, sources, visited);
  const { fromTemporaryCredentials, fromTokenFile } = await providers();
  const clientConfig = sources.sts;
  if (file && !entries.source_profile && !keysInProfile(profile)) {
    return fromTokenFile({
      clientConfig,
      roleArn,
      roleSessionName,
      webIdentityTokenFile: resolve(sources.directory, file),
    });
  }
  if (entries.mfa_serial)
    refuse(`The profile ${JSON.stringify(name)} needs an MFA code, which a backend cannot ask for.`);
  return fromTemporaryCredentials({
    clientConfig,
    masterCredentials: await beforeRole(profile, sources, visited),
    params: {
      RoleArn: roleArn,
      RoleSessionName: roleSessionName,
      ExternalId: entries.external_id,
      DurationSeconds: Number(entries.duration_seconds) || undefined,
    },
  });
}

async function firstSource(sources: CredentialSources): Promise<Credentials> {
  const { settings, profiles } = sources;
  const role = settings.group("assume_role_with_web_identity");
  const given = keysInSettings(settings);
  if (given) return given;
  if (settings.has("assume_role_with_web_identity")) return webIdentity(role, sources);
  if (settings.text("profile")) return ofProfile(profiles.selected, sources);
  const hasToken = settings.environment.AWS_WEB_IDENTITY_TOKEN_FILE;
  return keysInEnvironment(settings) ?? (hasToken ? webIdentity(role, sources) : ofProfile(profiles.selected, sources));
}

export async function credentialsOf(sources: CredentialSources): Promise<Credentials> {
  const masterCredentials = await firstSource(sources);
  if (!sources.settings.has("assume_role")) return masterCredentials;
  const role = sources.settings.group("assume_role");
  return (await providers()).fromTemporaryCredentials({
    masterCredentials,
    clientConfig: sources.sts,
    params: {
      RoleArn: role.required("role_arn"),
      RoleSessionName: role.text("session_name"),
      DurationSeconds: durationSeconds(role),
      ExternalId: role.text("external_id"),
      Policy: role.text("policy"),
      PolicyArns: policyArnsOf(role),
      SourceIdentity: role.text("source_identity"),
      Tags: unlessEmpty(role.pairs("tags").map(([Key, Value]) => ({ Key, Value }))),
      TransitiveTagKeys: unlessEmpty(role.texts("transitive_tag_keys")),
    },
  });
}
