import { boolType, numberType, stringType } from "../../../values/type.js";
import { type BackendDefinition, settingsType } from "../../definition.js";

export const http: BackendDefinition = {
  settings: settingsType(
    [
      stringType,
      `address client_ca_certificate_pem client_certificate_pem client_private_key_pem lock_address lock_method
       password unlock_address unlock_method update_method username`,
    ],
    [boolType, "skip_cert_verification"],
    [numberType, "retry_max retry_wait_max retry_wait_min"],
  ),
  capabilities: { hasWorkspaces: false, holdsJournal: false },
  async load(settings, host) {
    // This lock has no heartbeat that a busy run could delay, so the driver needs no thread of its own.
    const { httpBackend } = await import("./store.js");
    return httpBackend(settings, host);
  },
};
