import { GoogleAuth } from "google-auth-library";
import { answerWith, type Expiring } from "./answer.ts";

export interface GoogleFound extends Expiring {
  /** The token, and the project whose quota is used. */
  headers: Record<string, string>;
  project?: string;
}

async function find({ project }: { project?: string }): Promise<GoogleFound> {
  const auth = new GoogleAuth({ scopes: "https://www.googleapis.com/auth/cloud-platform", projectId: project });
  const client = await auth.getClient();
  const headers = Object.fromEntries(await client.getRequestHeaders());
  return {
    headers,
    project: project ?? (await auth.getProjectId().catch(() => headers["x-goog-user-project"])),
    expiresAt: client.credentials.expiry_date ?? undefined,
  };
}

answerWith(find);
