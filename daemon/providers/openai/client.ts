import { OpenAI } from "openai/client";
import { APIError } from "openai/core/error";
import type { Fetch } from "../common/http.ts";
import type { Endpoint } from "../common/provider.ts";
import { errorIn } from "./failure.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The SDK, with each option that it would otherwise take from the daemon's own environment spelled out. */
export class Client extends OpenAI {
  constructor({ baseURL, credential, headers }: Endpoint, fetch: Fetch) {
    const isKeyless = "apiKey" in credential && !credential.apiKey;
    super({
      baseURL,
      apiKey: "apiKey" in credential ? credential.apiKey || "unsent" : async () => (await credential.token()).token,
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      fetch,
      maxRetries: 0,
      // The caller's signal keeps the time.
      timeout: LONGEST_TIMER_MS,
      logLevel: "off",
    });
    // Set afterwards, because the constructor merges OPENAI_CUSTOM_HEADERS into them.
    this._options.defaultHeaders = { ...(isKeyless && { authorization: null }), ...headers };
  }

  protected override makeStatusError(
    status: number,
    body: unknown,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return APIError.generate(status, { error: errorIn(body) }, text, headers);
  }
}
