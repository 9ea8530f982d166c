import { fail } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";
import { toDouble } from "../values/number.js";
import { isMapping, isSequence, type Value } from "../values/value.js";

/** A backend's settings by name. Each falls back on the environment variables that are named after it. */
export class BackendSettings {
  constructor(
    readonly value: Value | undefined,
    readonly environment: Environment,
  ) {}

  has(name: string): boolean {
    return this.#member(name) !== undefined;
  }

  /** The setting, or else the first of these variables that is set. An empty text counts as absent. */
  text(name: string, ...variables: string[]): string | undefined {
    return this.given(name) || variables.map((variable) => this.environment[variable]).find(Boolean);
  }

  /** The setting as it is written, even if that is empty. */
  given(name: string): string | undefined {
    const member = this.#member(name);
    return member?.kind === "string" ? member.value : undefined;
  }

  required(name: string, ...variables: string[]): string {
    const alternatives = variables.map((variable) => `, or in ${variable}`).join("");
    return (
      this.text(name, ...variables) ??
      fail("A backend setting is missing", `Give ${name} in the backend block or with -backend-config${alternatives}.`)
    );
  }

  flag(name: string, ...variables: string[]): boolean {
    const member = this.#member(name);
    return member?.kind === "bool" ? member.value : /^(1|t|true)$/i.test(this.text(name, ...variables) ?? "");
  }

  count(name: string, ...variables: string[]): number | undefined {
    const member = this.#member(name);
    const given = member?.kind === "number" ? toDouble(member.value) : this.text(name, ...variables);
    if (given === undefined) return undefined;
    return Number.isSafeInteger(Number(given)) && Number(given) >= 0
      ? Number(given)
      : invalidSetting(name, "it must be a whole number, and not negative");
  }

  texts(name: string): string[] {
    const member = this.#member(name);
    return member && isSequence(member)
      ? member.items.flatMap((item) => (item.kind === "string" ? item.value : []))
      : [];
  }

  pairs(name: string): [string, string][] {
    const member = this.#member(name);
    const entries = member && isMapping(member) ? [...member.entries] : [];
    return entries.map(([key, item]) => [key, item.kind === "string" ? item.value : ""]);
  }

  group(name: string): BackendSettings {
    return new BackendSettings(this.#member(name), this.environment);
  }

  #member(name: string): Value | undefined {
    const member = this.value && isMapping(this.value) ? this.value.entries.get(name) : undefined;
    return member?.kind === "null" ? undefined : member;
  }
}

/** Refuses a setting without quoting its value, which may be a credential. */
export function invalidSetting(name: string, problem: string): never {
  fail("Invalid backend setting", `${name} cannot be used: ${problem}.`);
}

export function httpUrl(name: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : invalidSetting(name, "it must be an http or https URL");
}
