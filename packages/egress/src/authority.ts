// A workspace's own certificate authority. Only that workspace trusts it, and its key never enters the guest.
import "reflect-metadata";
import { createPrivateKey, KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

/** Both are in PEM. */
export interface Credentials {
  cert: string;
  key: string;
}

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const dayMs = 86_400_000;
const { digitalSignature, keyCertSign, cRLSign } = x509.KeyUsageFlags;

async function certify(
  name: string,
  days: number,
  extensions: x509.Extension[],
  issuer?: Credentials,
): Promise<Credentials> {
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(algorithm, true, ["sign"]);
  const parent = issuer && new x509.X509Certificate(issuer.cert);
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: parent?.subjectName ?? `CN=${name}`,
    notBefore: new Date(Date.now() - dayMs),
    notAfter: new Date(Date.now() + days * dayMs),
    publicKey,
    signingKey: issuer ? createPrivateKey(issuer.key).toCryptoKey(algorithm, false, ["sign"]) : privateKey,
    signingAlgorithm: algorithm,
    // Python's strict checks insist on both identifiers.
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(parent?.publicKey ?? publicKey),
    ],
  });
  return {
    cert: `${certificate.toString("pem")}\n`,
    key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }) as string,
  };
}

export const createAuthority = (name: string) =>
  certify(`Paddock ${name}`, 20 * 365, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(keyCertSign | cRLSign, true),
  ]);

export const certifyHost = (authority: Credentials, host: string) =>
  certify(
    "Paddock gateway",
    30,
    [
      new x509.SubjectAlternativeNameExtension([{ type: "dns", value: host }]),
      new x509.KeyUsagesExtension(digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ],
    authority,
  );
