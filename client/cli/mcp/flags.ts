import { type Flag, UsageError } from "../../args/command.ts";

export const FLAGS = {
  cwd: { short: "C", value: "DIR", about: "The folder to serve or work in (default: this one)" },
  "read-only": { about: "Serving: refuse every write, as HEARTH_READ_ONLY does" },
  scope: {
    short: "s",
    value: "SCOPE",
    about: "add, remove: user (default) or project",
    completes: ["user", "project"],
  },
  transport: { short: "t", value: "KIND", about: "add: stdio, http or sse", completes: ["stdio", "http", "sse"] },
  env: { short: "e", value: "NAME=VALUE", repeats: true, about: "add: a variable for the program" },
  header: { short: "H", value: "HEADER", repeats: true, about: 'add: "Name: value", sent to the URL' },
  json: { about: "list: print JSON" },
  "client-id": { value: "ID", about: "login: an OAuth client that you registered" },
  "client-secret": { about: "login: take its secret from MCP_CLIENT_SECRET" },
  "callback-port": { value: "PORT", about: "login: the port that the browser comes back to" },
} as const satisfies Record<string, Flag>;

export function refuseOthers(given: object, own: string[], command: string): void {
  const stray = Object.keys(given).find((flag) => flag !== "cwd" && !own.includes(flag));
  if (stray) throw new UsageError(`--${stray} does not go with ${command}.`);
}
