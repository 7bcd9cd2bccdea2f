import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { FetchHttpHandler } from "@smithy/fetch-http-handler";
import type { Env } from "../../../../protocol/environment.ts";
import { fetchFor } from "../../common/http.ts";
import { answerWith, type Expiring } from "./answer.ts";

export interface AwsQuestion {
  region?: string;
  /** The daemon has credentials already. */
  onlyRegion: boolean;
}

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface AwsFound extends Expiring {
  region?: string;
  keys?: AwsKeys;
}

async function find(question: AwsQuestion, env: Env): Promise<AwsFound> {
  const ofProfile = loadConfig<string>({ ...NODE_REGION_CONFIG_OPTIONS, default: "" }, NODE_REGION_CONFIG_FILE_OPTIONS);
  const region = question.region ?? ((await ofProfile()) || undefined);
  if (question.onlyRegion) return { region };

  // AWS's own handler knows no proxy, and STS and SSO may be reachable only through one.
  const send = fetchFor(env);
  globalThis.fetch = async (target, init) => {
    const request = new Request(target, init);
    const { url, method, headers } = request;
    return send(url, { method, headers, body: (await request.text()) || undefined });
  };
  const clientConfig = { requestHandler: new FetchHttpHandler() };
  const chain = defaultProvider({ clientConfig, parentClientConfig: { region } });
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = await chain();
  return { region, keys: { accessKeyId, secretAccessKey, sessionToken }, expiresAt: expiration?.getTime() };
}

answerWith(find);
