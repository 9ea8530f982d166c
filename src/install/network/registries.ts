import { OPENTOFU_HOST, TERRAFORM_HOST } from "../../config/address.js";
import { fail } from "../../syntax/diagnostic.js";
import { hostKey, isPublicHost } from "../hosts.js";
import type { CliConfiguration } from "../settings/load.js";
import type { FetchedDocument, InstallClient, RegistryCredential } from "./client.js";
import { JsonDocument } from "./document.js";
import { asFolder, parseUrl } from "./url.js";

export type RegistryProtocol = "providers.v1" | "modules.v1";

/** One API of one registry. */
export interface RegistryService {
  readonly host: string;
  readonly credential: RegistryCredential;
  get(path: string): Promise<FetchedDocument | undefined>;
}

/** Finds where each host keeps its services, and which token opens them. */
export class Registries {
  private readonly discovered = new Map<string, Promise<JsonDocument | undefined>>();

  constructor(
    readonly client: InstallClient,
    private readonly settings: CliConfiguration,
  ) {}

  /**
   * The host to ask for a source on `host`. HashiCorp's registry is for Terraform alone, so public sources come from
   * OpenTofu's, unless a `host` block points one of the two public names elsewhere.
   */
  hostFor(host: string): string {
    if (!isPublicHost(host)) return hostKey(host);
    return [host, OPENTOFU_HOST, TERRAFORM_HOST].find((name) => this.settings.services.has(name)) ?? OPENTOFU_HOST;
  }

  credentialFor(host: string, url: URL): RegistryCredential {
    return { host, origin: url.origin, token: this.settings.tokens.get(host) };
  }

  async service(namedHost: string, name: RegistryProtocol): Promise<RegistryService> {
    const host = this.hostFor(namedHost);
    const base = asFolder(
      (await this.locate(host, name)) ??
        fail(
          `${host} is no ${name.replace("s.v1", "")} registry`,
          `It does not offer the service "${name}". Check the source address.`,
        ),
    );
    const credential = this.credentialFor(host, base);
    return { host, credential, get: (path) => this.client.get(new URL(path, base), credential) };
  }

  private async locate(host: string, name: RegistryProtocol): Promise<URL | undefined> {
    const wellKnown = parseUrl(`https://${host}/.well-known/terraform.json`);
    if (this.settings.services.has(host)) {
      const configured = this.settings.services.get(host)?.get(name);
      return configured ? parseUrl(configured, wellKnown) : undefined;
    }
    const discovery =
      this.discovered.get(host) ??
      this.client.get(wellKnown, this.credentialFor(host, wellKnown)).then((reply) => reply && JsonDocument.of(reply));
    this.discovered.set(host, discovery);
    const entry = (await discovery)?.member(name);
    return entry?.present ? entry.link() : undefined;
  }
}
