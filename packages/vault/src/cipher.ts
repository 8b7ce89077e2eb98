import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

// Format 1 is: the byte 1, a 12-byte nonce, a 16-byte tag, the ciphertext.
const format = 1;
const nonceEnd = 13;
const tagEnd = 29;

/** `binding` is authenticated but not stored: the same must be given to decrypt. */
export function encrypt(key: Buffer, plaintext: Buffer, binding: string[]): Buffer {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(JSON.stringify(binding)));
  const ciphertext = Buffer.concat([cipher.update(plaintext), cipher.final()]);
  return Buffer.concat([Buffer.of(format), nonce, cipher.getAuthTag(), ciphertext]);
}

export function decrypt(key: Buffer, sealed: Buffer, binding: string[]): Buffer {
  if (sealed[0] !== format) throw new Error(`Unknown ciphertext format ${sealed[0]}`);
  const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(1, nonceEnd), { authTagLength: 16 })
    .setAAD(Buffer.from(JSON.stringify(binding)))
    .setAuthTag(sealed.subarray(nonceEnd, tagEnd));
  return Buffer.concat([decipher.update(sealed.subarray(tagEnd)), decipher.final()]);
}
