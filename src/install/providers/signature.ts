import { createMessage, enums, readKeys, readSignature, verify } from "openpgp";

/** The id of the key whose detached signature covers the document, if one of these made it. */
export async function signerOf(
  document: Uint8Array,
  binarySignature: Uint8Array,
  armoredKeys: readonly string[],
): Promise<string | undefined> {
  for (const armored of armoredKeys) {
    try {
      const { signatures } = await verify({
        message: await createMessage({ binary: document }),
        signature: await readSignature({ binarySignature }),
        verificationKeys: await readKeys({ armoredKeys: armored }),
        config: {
          // Publishers extend their keys, which leaves old releases signed before the key's own current signature.
          allowInsecureVerificationWithReformattedKeys: true,
          // Registries take DSA keys, which the library refuses by default.
          rejectPublicKeyAlgorithms: new Set([enums.publicKey.elgamal]),
        },
      });
      return await Promise.any(
        signatures.map(({ keyID, verified }) => verified.then(() => keyID.toHex().toUpperCase())),
      );
    } catch {
      // This key is unreadable or did not sign the document. Another of the keys may have.
    }
  }
  return undefined;
}
