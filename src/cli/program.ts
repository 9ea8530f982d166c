import { basename } from "node:path";
import { TERRAFORM_RELEASES } from "../config/version.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";

/** The program that the caller takes cairn for. Wrappers look for its name in a few phrases. */
export interface Program {
  /** As it is typed. */
  readonly command: string;
  /** As a sentence names it. */
  readonly title: string;
  /** Whether cairn stands in for another program, whose callers know only that one's questions and plain lines. */
  readonly isStandIn: boolean;
  /** The release of Terraform in its name, if cairn stands in for that one. A wrapper may be pinned to it. */
  readonly release?: string;
}

export const CAIRN: Program = { command: "cairn", title: "cairn", isStandIn: false };

const STAND_INS: readonly Program[] = [{ command: "terraform", title: "Terraform", isStandIn: true }];

/** Set by a launcher script, since Node sees only the name of the file that the script runs. */
const NAME_VARIABLE = "CAIRN_PROGRAM_NAME";

/**
 * Goes by the name that cairn was called by, less any version or extension, as in `terraform1.15.5`.
 * It removes the launcher's variable, which would give that name to a cairn that a provisioner starts.
 */
export function takeProgram(argv: readonly string[], environment: Environment): Program {
  const name = environment[NAME_VARIABLE] || basename(argv[1] ?? "");
  Reflect.deleteProperty(environment, NAME_VARIABLE);
  const word = /^[a-z]*/.exec(name.toLowerCase())?.[0];
  const standIn = STAND_INS.find(({ command }) => command === word);
  const named = /\d+\.\d+\.\d+/.exec(name)?.[0];
  return standIn ? { ...standIn, release: TERRAFORM_RELEASES.find((release) => release === named) } : CAIRN;
}

/** Wrappers tell a folder that needs `init` by the advice to run it, under the name that they called. */
export const withInitAdviceFor = ({ command }: Program, diagnostic: Diagnostic): Diagnostic => ({
  ...diagnostic,
  detail: diagnostic.detail?.replaceAll('"cairn init', `"${command} init`),
});
