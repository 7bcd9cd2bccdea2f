import { type Plan, ToolError } from "../../tool.ts";
import type { Repository } from "../repository/repository.ts";
import { quoted } from "./text.ts";

/** A GET request. It is asked about as a page is, since a token can read far more than one repository. */
export function api({ connection, account }: Repository, { path }: { path: string }, budget: number): Plan {
  const repo =
    account.kind === "gitlab" ? `projects/${encodeURIComponent(connection.path)}` : `repos/${connection.path}`;
  const url = URL.parse(path.replace("{repo}", repo).replace(/^\/+/, ""), `${connection.apiURL}/`);
  if (!url?.href.startsWith(`${connection.apiURL}/`))
    throw new ToolError(`The path must lie below ${connection.apiURL}, such as {repo}/releases.`);
  return {
    summary: `GET ${url.href}`,
    url,
    async execute() {
      const response = await connection.fetch(url, { headers: { accept: "application/json" } });
      const next = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
      const text = await response.text();
      const room = Math.max(200, budget - 1000);
      const more = next ? `\n[There is more, with ${URL.parse(next)?.search}]` : "";
      return {
        text: quoted(url.href, text, room) + more,
        outcome: `${response.status}`,
        details: { hasMore: !!next || text.length > room },
      };
    },
  };
}
