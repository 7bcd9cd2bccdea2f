import { DefaultAzureCredential } from "@azure/identity";
import { answerWith, type Expiring } from "./answer.ts";

export interface EntraFound extends Expiring {
  token: string;
}

async function find(): Promise<EntraFound> {
  const { token, expiresOnTimestamp } = await new DefaultAzureCredential().getToken("https://ai.azure.com/.default");
  return { token, expiresAt: expiresOnTimestamp };
}

answerWith(find);
