import { OPENTOFU_HOST, TERRAFORM_HOST } from "../config/address.js";

export const isPublicHost = (host: string): boolean => host === TERRAFORM_HOST || host === OPENTOFU_HOST;

/** One spelling for each host: lower case, in ASCII, and without the default port. */
export const hostKey = (host: string): string =>
  URL.canParse(`https://${host}`) ? new URL(`https://${host}`).host : host;
