// GitHub and GitHub Enterprise Server. GraphQL serves only for what REST cannot do.
import type { Connection, Forge } from "../api/forge.ts";
import { checksOn } from "./checks.ts";
import { Client } from "./client.ts";
import { issuesOn } from "./issues.ts";
import { jobOf } from "./job.ts";
import { pullsOn } from "./pulls.ts";
import { remarksOn } from "./remarks.ts";
import { repositoryOn } from "./repository.ts";

export function openGitHub(connection: Connection): Forge {
  const client = new Client(connection);
  return {
    ...repositoryOn(client),
    ...pullsOn(client),
    ...remarksOn(client),
    ...issuesOn(client),
    ...checksOn(client),
    job: (id) => jobOf(client, id),
  };
}
