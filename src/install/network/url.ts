import { fail } from "../../syntax/diagnostic.js";
import { parseHttpUrl } from "../../system/http.js";

export const parseUrl = (text: string, base?: URL): URL =>
  parseHttpUrl(text, base) ?? fail("Invalid URL", `"${withoutSecrets(text)}" is no http or https URL.`);

/** Ends the URL with a slash, so that relative paths resolve below it. */
export const asFolder = (url: URL): URL => (url.pathname.endsWith("/") ? url : new URL(`${url.pathname}/`, url));

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Masks logins and query values in any text that may hold a module source. */
export const withoutSecrets = (text: string): string =>
  text
    .replace(/(:\/\/)(?!git@)[^/\s]*@/g, "$1***@")
    .replace(/([?&](?!(?:ref|depth|archive|checksum)=)[\w.-]+=)[^&\s'"]*/g, "$1***");
