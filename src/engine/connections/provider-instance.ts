import type { InstanceKey, ProviderAddress } from "../../config/address.js";
import { formatKey, formatProvider } from "../../config/address-text.js";

/** What one provider process is configured as: a provider block, and a key where that block is repeated. */
export interface ProviderInstance {
  readonly configuration: ProviderAddress;
  readonly key?: InstanceKey;
}

export const formatProviderInstance = ({ configuration, key }: ProviderInstance): string =>
  formatProvider(configuration) + formatKey(key);
