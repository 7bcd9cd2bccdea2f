import { type Choice, type Cloud, missingPlace, placeOf } from "./cloud.ts";
import { microsoftAccess } from "./microsoft.ts";

export async function foundry(choice: Choice): Promise<Cloud> {
  const baseURL = choice.settings.baseURL ?? resourceURL(choice);
  const { get, forget, isKey, advice } = await microsoftAccess(choice, "ANTHROPIC_FOUNDRY_AUTH_TOKEN");
  return {
    baseURL,
    profile: choice.profile,
    advice,
    forget,
    async open() {
      const [{ AnthropicFoundry }, { claudeProvider, clientOptions }, { token }] = await Promise.all([
        import("@anthropic-ai/foundry-sdk/client"),
        import("./claude.ts"),
        get(),
      ]);
      const credential = isKey ? { apiKey: token } : { azureADTokenProvider: async () => token };
      const client = new AnthropicFoundry({ ...clientOptions(baseURL, choice), ...credential });
      return { provider: claudeProvider(client), secrets: [token] };
    },
  };
}

function resourceURL(choice: Choice): string {
  const variable = "ANTHROPIC_FOUNDRY_RESOURCE";
  const resource = placeOf("resource", [variable], choice) ?? missingPlace("resource", variable, choice);
  return `https://${resource}.services.ai.azure.com/anthropic`;
}
