// The code flow of OpenID Connect, with PKCE.
import { PaddockError } from "@paddock/contract";
import type { Identity } from "@paddock/identity";
import * as client from "openid-client";

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string | undefined;
  scopes: string;
  groupsClaim: string;
  /** For a provider that only has verified addresses, and so does not say. */
  trustsEmail: boolean;
}

/** What the browser keeps, sealed, while it is away. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
}

const rediscoverMs = 3_600_000;

const label = (text: unknown) =>
  typeof text === "string"
    ? text
        .replace(/\p{Cc}/gu, " ")
        .trim()
        .slice(0, 100)
        .toWellFormed()
    : "";

export class Oidc {
  readonly #settings: OidcSettings;
  #known: { configuration: client.Configuration; at: number } | undefined;

  constructor(settings: OidcSettings) {
    this.#settings = settings;
  }

  async begin(redirectUri: string): Promise<{ url: string; attempt: Attempt }> {
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(await this.#configuration(), {
      redirect_uri: redirectUri,
      scope: this.#settings.scopes,
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, attempt };
  }

  async finish(callback: URL, { state, nonce, verifier }: Attempt): Promise<Identity> {
    const { groupsClaim, trustsEmail } = this.#settings;
    const configuration = await this.#configuration();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier, idTokenExpected: true };
    const tokens = await client.authorizationCodeGrant(configuration, callback, checks);
    const signed = tokens.claims() as client.IDToken;
    const isComplete = (signed.email && signed[groupsClaim]) || !configuration.serverMetadata().userinfo_endpoint;
    const more = isComplete ? signed : await client.fetchUserInfo(configuration, tokens.access_token, signed.sub);
    // An address and its verification must be one source's word.
    const source = signed.email ? signed : more;
    const email = label(source.email);
    if (!email || ![true, "true"].includes((source.email_verified ?? trustsEmail) as boolean))
      throw new PaddockError("forbidden", "The identity provider has not verified your email address.");
    const groups = [signed[groupsClaim] ?? more[groupsClaim]].flat().map(label).filter(Boolean);
    return { issuer: signed.iss, subject: signed.sub, email, name: label(signed.name ?? more.name) || email, groups };
  }

  async #configuration(): Promise<client.Configuration> {
    if (this.#known && Date.now() - this.#known.at < rediscoverMs) return this.#known.configuration;
    const { issuer, clientId, clientSecret } = this.#settings;
    const execute = [
      client.enableNonRepudiationChecks,
      ...(issuer.startsWith("http:") ? [client.allowInsecureRequests] : []),
    ];
    // A secret goes in the header, unless the provider takes it only in the body.
    const proof: client.ClientAuth = (server, ...rest) => {
      const isBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
      const method = isBasic ? client.ClientSecretBasic : client.ClientSecretPost;
      return (clientSecret ? method(clientSecret) : client.None())(server, ...rest);
    };
    const configuration = await client
      .discovery(new URL(issuer), clientId, undefined, proof, { execute, timeout: 10 })
      .catch((cause) => {
        throw new PaddockError("unavailable", "The identity provider cannot be reached.", { cause });
      });
    this.#known = { configuration, at: Date.now() };
    return configuration;
  }
}
