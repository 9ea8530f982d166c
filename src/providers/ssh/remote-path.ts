import { shellWord } from "../../system/shell-word.js";

export type Platform = "unix" | "windows";

/** The server's shell may be cmd.exe or PowerShell, and no quoting keeps these as text in both. */
const EXPANDED_ON_WINDOWS = /["%$`!\p{Cc}]/u;

function windowsWord(path: string): string {
  const [character] = EXPANDED_ON_WINDOWS.exec(path) ?? [];
  if (character)
    throw new Error(`a path on Windows cannot hold ${JSON.stringify(character)}, which its shell would act on`);
  return /^[\w:./\\-]+$/.test(path) ? path : `"${path}"`;
}

/** A path as one word of a remote command. Commands start in the home folder, so `~/` needs no shell. */
export function pathWord(path: string, platform: Platform): string {
  const plain = (platform === "windows" ? path.replaceAll("\\", "/") : path).replace(/^~(\/+|$)/, "./");
  if (platform === "windows") return windowsWord(plain.replace(/^-/, "./-"));
  // A word that begins so is no option, no assignment, and no name to look up on the PATH.
  return shellWord(/^\.{0,2}\//.test(plain) ? plain : `./${plain}`);
}

/** The command that runs the script at a path. */
export function scriptCommand(path: string, platform: Platform): string {
  const word = pathWord(path, platform);
  // PowerShell would only print a quoted path.
  return word.startsWith('"') && /\.ps1$/i.test(path) ? `& ${word}` : word;
}
