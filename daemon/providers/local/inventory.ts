import * as z from "zod";
import type { LocalServerKind } from "../../../protocol/settings/provider-profile.ts";
import { fetchFor } from "../common/http.ts";
import { connectionFailure, kindOfStatus } from "../common/http-failure.ts";
import { type Endpoint, headersOf, keyAdvice, ModelError } from "../common/provider.ts";
import { rootOf } from "./address.ts";
import { llamacpp } from "./llamacpp.ts";
import { lmstudio } from "./lmstudio.ts";
import { ollama } from "./ollama.ts";
import type { Ask, LocalModel, LocalServer } from "./server.ts";

export const LOCAL_SERVERS: Record<LocalServerKind, LocalServer> = { ollama, llamacpp, lmstudio };

const LARGEST_ANSWER = 8 * 1024 * 1024;
const Failure = z.object({ error: z.object({ message: z.string() }) });

/** The models of the server at an endpoint, or nothing if the program there is not of that kind. */
export async function modelsAt(
  endpoint: Endpoint,
  kind: LocalServerKind,
  { wanted, signal }: { wanted?: string; signal: AbortSignal },
): Promise<LocalModel[] | undefined> {
  const root = rootOf(endpoint.baseURL);
  const { host } = new URL(root);
  const fetch = fetchFor(endpoint.env, { mayRepeat: true });
  const ask: Ask = async (path, shape, body) => {
    const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const response = await fetch(root + path, { ...request, headers: await headersOf(endpoint), signal });
    const text = await boundedText(response);
    // llama.cpp answers 503 while it loads its model.
    if (response.status === 503 || response.status === 401) {
      const said = Failure.safeParse(jsonOf(text)).data?.error.message ?? text;
      throw new ModelError(kindOfStatus(response.status), `${host} answered ${response.status}: ${said.slice(0, 200)}`);
    }
    return response.ok ? shape.safeParse(jsonOf(text)).data : undefined;
  };
  const server = LOCAL_SERVERS[kind];
  try {
    return await server.models(ask, wanted);
  } catch (error) {
    const failure = error instanceof ModelError ? error : connectionFailure(host, error);
    if (failure.kind === "absent") failure.wayOut = `Is ${server.label} running? ${server.toStart}`;
    if (failure.kind === "auth") failure.wayOut = keyAdvice(endpoint);
    throw failure;
  }
}

/** Any program may be listening at a usual port, and may answer with anything. */
async function boundedText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > LARGEST_ANSWER) return "";
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
