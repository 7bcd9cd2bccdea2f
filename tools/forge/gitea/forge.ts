// Gitea, and Forgejo, which has the same API for all but Actions.
import type { Connection, Forge } from "../api/forge.ts";
import { checksOn } from "./checks.ts";
import { clientFor } from "./client.ts";
import { issuesOn } from "./issues.ts";
import { pullsOn } from "./pulls.ts";
import { remarksOn } from "./remarks.ts";
import { repositoryOn } from "./repository.ts";

export function openGitea(connection: Connection): Forge {
  const client = clientFor(connection);
  return {
    me: client.me,
    ...repositoryOn(client),
    ...pullsOn(client),
    ...remarksOn(client),
    ...checksOn(client),
    ...issuesOn(client),
  };
}
