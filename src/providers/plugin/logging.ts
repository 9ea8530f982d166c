import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { fail } from "../../syntax/diagnostic.js";
import type { Environment } from "../../system/environment.js";

const SDK_LOGGERS = ["SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX"];
const LEVELS = ["off", "error", "warn", "info", "debug"];

function levelIn(environment: Environment): string {
  const asked = (environment.TF_LOG_PROVIDER || environment.TF_LOG || "off").toLowerCase();
  return LEVELS.includes(asked) ? asked : "trace";
}

/** The variables that set a plugin's log levels. Unset, the SDKs log everything, which costs more than their work. */
export function logLevels(source: string, environment: Environment): Environment {
  const type = source.slice(source.lastIndexOf("/") + 1);
  const loggers = [...SDK_LOGGERS, `PROVIDER_${type.toUpperCase().replaceAll("-", "_")}`];
  const names = loggers.map((logger) => `TF_LOG_${logger}`);
  return Object.fromEntries(names.map((name) => [name, environment[name] || levelIn(environment)]));
}

/** Where a plugin's log goes, if the user asked for it. */
export function logWriter(
  directory: string,
  environment: Environment,
  show = (text: string): void => void process.stderr.write(text),
): ((text: string) => void) | undefined {
  if (levelIn(environment) === "off") return undefined;
  if (!environment.TF_LOG_PATH) return (text) => show(stripVTControlCharacters(text));
  const file = resolve(directory, environment.TF_LOG_PATH);
  const append = (text: string): Error | undefined => {
    try {
      appendFileSync(file, text, { mode: 0o600 });
      return undefined;
    } catch (caught) {
      return caught as Error;
    }
  };
  // Only a log that cannot be opened is an error. Later failures are ignored, so a full disk does not end an apply.
  const failure = append("");
  if (failure) fail("Cannot write the provider log", `${failure.message}. Change TF_LOG_PATH, or unset it.`);
  return append;
}
