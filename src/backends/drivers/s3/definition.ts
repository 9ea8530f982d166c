import { boolType, mapType, numberType, setType, stringType } from "../../../values/type.js";
import { type BackendDefinition, settingsType } from "../../definition.js";

const stringSet = setType(stringType);

const SETTINGS = settingsType(
  [
    stringType,
    `access_key acl bucket custom_ca_bundle dynamodb_endpoint dynamodb_table ec2_metadata_service_endpoint
     ec2_metadata_service_endpoint_mode endpoint http_proxy https_proxy iam_endpoint key kms_key_id no_proxy profile
     region retry_mode secret_key shared_credentials_file sse_customer_key sts_endpoint sts_region token
     workspace_key_prefix`,
  ],
  [
    boolType,
    `encrypt force_path_style insecure skip_credentials_validation skip_metadata_api_check skip_region_validation
     skip_requesting_account_id skip_s3_checksum use_dualstack_endpoint use_fips_endpoint use_lockfile use_path_style`,
  ],
  [numberType, "max_retries"],
  [stringSet, "allowed_account_ids forbidden_account_ids shared_config_files shared_credentials_files"],
  [settingsType([stringType, "dynamodb iam s3 sso sts"]), "endpoints"],
  [
    settingsType(
      [stringType, "duration external_id policy role_arn session_name source_identity"],
      [stringSet, "policy_arns transitive_tag_keys"],
      [mapType(stringType), "tags"],
    ),
    "assume_role",
  ],
  [
    settingsType(
      [stringType, "duration policy role_arn session_name web_identity_token web_identity_token_file"],
      [stringSet, "policy_arns"],
    ),
    "assume_role_with_web_identity",
  ],
);

export const s3: BackendDefinition = {
  settings: SETTINGS,
  capabilities: { hasWorkspaces: true, holdsJournal: true },
  async load(settings, host, type) {
    const { s3ConfigOf } = await import("./config.js");
    // The thread reads the settings again. Reading them here reports a mistake before anything connects.
    s3ConfigOf(settings);
    const { backendInThread } = await import("../../remote/thread/proxy.js");
    return backendInThread(type, settings, host);
  },
};
