import { type Encryption, NO_ENCRYPTION } from "../../journal/encryption.js";
import { parseStateFile } from "../state/file-reader.js";
import type { State } from "../state/state.js";
import { toDecode } from "../syntax/refusal.js";
import type { SideFiles, StateFile, Storage } from "./storage.js";

// A backend stores what it is given, and knows nothing of encryption. The store puts this between itself and each.

/** An empty file stands for no state, as it does for Terraform. */
export const isEmptyFile = (content: Buffer): boolean => content.length < 64 && content.toString().trim() === "";

const decrypted = (stored: Buffer | undefined, { state }: Encryption): Buffer | undefined =>
  stored && !isEmptyFile(stored) ? state.decrypt(stored) : stored;

/** The state in a file's plain content. Undefined where there is none yet. */
export const stateIn = (content: Buffer | undefined, name: string): State | undefined =>
  content && !isEmptyFile(content) ? parseStateFile(toDecode(name, content, "stateBytes").toString(), name) : undefined;

/** The same from the content as a backend holds it. */
export const storedStateIn = (stored: Buffer | undefined, name: string, encryption: Encryption): State | undefined =>
  stateIn(decrypted(stored, encryption), name);

function plainStateFile(file: StateFile, encryption: Encryption): StateFile {
  let content: Buffer | undefined;
  return {
    name: file.name,
    readAt: file.readAt,
    hasWrongDigest: file.hasWrongDigest,
    // An audit never asks for this, and so works where the state cannot be decrypted.
    get content() {
      content ??= decrypted(file.content, encryption);
      return content;
    },
    write: (pieces) =>
      file.write(encryption === NO_ENCRYPTION ? pieces : [encryption.state.encrypt([...pieces].join(""))]),
  };
}

const plainSideFiles = (files: SideFiles, { sideFiles: cipher }: Encryption): SideFiles => ({
  list: () => files.list(),
  async get(name) {
    const stored = await files.get(name);
    return stored === undefined ? undefined : cipher.decrypt(stored);
  },
  put: async (name, text) => files.put(name, cipher.encrypt(text)),
  remove: (name) => files.remove(name),
});

/** A storage that takes and gives plain content, over one that holds it as its journal's encryption has it. */
export function withEncryption(storage: Storage): Storage {
  const { encryption } = storage.journal;
  return {
    ...storage,
    file: plainStateFile(storage.file, encryption),
    sideFiles: plainSideFiles(storage.sideFiles, encryption),
    rescue: (text) => storage.rescue(encryption.state.encrypt(text)),
  };
}
