import { join } from "node:path";
import type { EntraFound } from "./chains/entra.ts";
import type { Choice, Source } from "./cloud.ts";
import { chainSource } from "./look-up.ts";

export interface MicrosoftAccess extends Source<EntraFound> {
  /** The token is the resource's key, and not one of Entra ID's. */
  isKey: boolean;
  advice: string;
}

/** For Foundry and Azure: the resource's key, else the token in `tokenVariable`, else what Entra ID gives. */
export async function microsoftAccess(
  { profile, settings, env }: Choice,
  tokenVariable: string,
): Promise<MicrosoftAccess> {
  const wayIn = `Set ${profile.keyVariable}, or run \`hearth login ${settings.provider}\` or \`az login\`.`;
  const advice = `Check that the key is this resource's, or that your Entra ID account has a role on it. ${wayIn}`;
  const token = settings.apiKey ?? env[tokenVariable]?.trim();
  if (token) return { get: async () => ({ token }), isKey: settings.apiKey !== undefined, advice };
  const source = chainSource<EntraFound>(
    {
      name: "entra",
      input: {},
      files: ({ AZURE_CONFIG_DIR }, home) => [join(AZURE_CONFIG_DIR ?? join(home, ".azure"), "azureProfile.json")],
      explain: (reason) => `No key was found for ${settings.provider}. ${wayIn}\nEntra ID gave no token: ${reason}.`,
    },
    env,
  );
  await source.get();
  return { ...source, isKey: false, advice };
}
