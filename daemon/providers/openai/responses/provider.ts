import type { Endpoint, Provider } from "../../common/provider.ts";
import { type MakeClient, openAiProvider } from "../provider.ts";
import { readReply } from "./reply.ts";
import { buildRequest } from "./request.ts";

export function responsesProvider(endpoint: Endpoint, makeClient?: MakeClient): Provider {
  return openAiProvider(endpoint, { path: "/responses", buildRequest, readReply }, makeClient);
}
