import { join } from "node:path";
import type { AuthClient } from "google-auth-library";
import type { Env } from "../../../protocol/environment.ts";
import type { GoogleFound } from "./chains/google.ts";
import { type Choice, type Cloud, missingPlace, placeOf, type Source } from "./cloud.ts";
import { chainSource } from "./look-up.ts";

const WAY_IN = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.";

export async function vertex(choice: Choice): Promise<Cloud> {
  const { profile, settings, env } = choice;
  // The region decides where prompts are processed, so none is assumed.
  const region =
    placeOf("region", ["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"], choice) ??
    missingPlace("region", "CLOUD_ML_REGION (to global, us, eu or a region)", choice);
  const given = placeOf("project", ["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"], choice);
  const source: Source<GoogleFound> = settings.apiKey
    ? { get: async () => ({ headers: { authorization: `Bearer ${settings.apiKey}` }, project: given }) }
    : googleChain(given, env);
  const projectId = (await source.get()).project ?? missingPlace("project", "ANTHROPIC_VERTEX_PROJECT_ID", choice);
  const baseURL = settings.baseURL ?? `https://${hostOf(region)}/v1`;
  return {
    baseURL,
    profile,
    advice: `Check the Google credentials, and that they may use this model in the project ${projectId}. ${WAY_IN}`,
    forget: source.forget,
    async open(model) {
      const [{ AnthropicVertex }, { claudeProvider, clientOptions }, { headers }] = await Promise.all([
        import("@anthropic-ai/vertex-sdk/client"),
        import("./claude.ts"),
        source.get(),
      ]);
      // The SDK asks no more than this of a client. Given none, it would look in the daemon's own environment.
      const authClient = { getRequestHeaders: async () => new Headers(headers) } as AuthClient;
      const options = clientOptions(baseURL, choice, model, "vertex-2023-10-16");
      const client = new AnthropicVertex({ ...options, region, projectId, authClient });
      return { provider: claudeProvider(client), secrets: [headers.authorization?.replace(/^Bearer /, "")] };
    },
  };
}

function hostOf(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return ["us", "eu"].includes(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

function googleChain(project: string | undefined, clientEnv: Env): Source<GoogleFound> {
  return chainSource(
    {
      name: "google",
      input: { project },
      files(env, home) {
        const folder = env.CLOUDSDK_CONFIG ?? join(env.APPDATA ?? join(home, ".config"), "gcloud");
        return [env.GOOGLE_APPLICATION_CREDENTIALS, join(folder, "application_default_credentials.json")];
      },
      explain: (reason) => `No Google credentials were found: ${reason}. ${WAY_IN}`,
    },
    clientEnv,
  );
}
