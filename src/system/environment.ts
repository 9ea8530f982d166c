import { userInfo } from "node:os";

export type Environment = Readonly<Record<string, string | undefined>>;

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no account.
    return `uid ${process.getuid?.()}`;
  }
}
