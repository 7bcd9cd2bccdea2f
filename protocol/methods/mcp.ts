import * as z from "zod";
import { Image } from "../content/content.ts";
import { McpServer, McpServerName } from "../settings/mcp-server.ts";
import { cwd, type MethodEntry, nothing } from "./entry.ts";

const name = McpServerName;
const scope = z.enum(["user", "project"]);
const Offer = z.object({ value: z.string().describe("What the user types."), about: z.string() });
const USERS = { agents: "refused", effect: "read", retry: "unsafe", keepsAlive: true } as const;

export const MCP_METHODS = {
  "mcp/list": {
    about: "The MCP servers of a folder, or the one named, with what each offers. Starts those that are in force.",
    ...USERS,
    params: z.strictObject({ cwd, name: name.optional() }),
    result: z.object({
      servers: z.array(
        z.object({
          name: z.string(),
          source: z.string(),
          state: z.enum(["connected", "failed", "heldBack"]),
          problem: z.string().optional(),
          protocolVersion: z.string().optional(),
          tools: z.array(Offer),
          prompts: z.array(Offer),
          resources: z.array(Offer),
        }),
      ),
      warning: z.string().optional(),
    }),
  },
  "mcp/add": {
    about: "Writes a new entry to the user's config, or to the project's `.mcp.json`, which then needs trust.",
    ...USERS,
    params: z.strictObject({ cwd, name, scope, server: McpServer }),
    result: z.object({ path: z.string() }),
  },
  "mcp/remove": {
    about: "Removes an entry. `scope` is needed only if both have one of that name.",
    ...USERS,
    params: z.strictObject({ cwd, name, scope: scope.optional() }),
    result: z.object({ path: z.string(), scope }),
  },
  "mcp/beginLogin": {
    about: "Begins an OAuth sign-in. The client shows `url`, and listens at `redirectUrl` for a request with `state`.",
    ...USERS,
    params: z.strictObject({
      cwd,
      name,
      redirectUrl: z.url(),
      clientId: z.string().min(1).optional().describe("For a server that registers no new client."),
      clientSecret: z.string().min(1).optional(),
    }),
    result: z.object({ url: z.string(), state: z.string() }),
  },
  "mcp/finishLogin": {
    about: "Trades the code that the browser brought for tokens, and saves them. For the connection that began.",
    ...USERS,
    params: z.strictObject({ state: z.string(), code: z.string(), iss: z.string().optional() }),
    result: nothing,
  },
  "mcp/logout": {
    about: "Forgets a server's tokens.",
    ...USERS,
    params: z.strictObject({ cwd, name }),
    result: z.object({ wasSignedIn: z.boolean() }),
  },
  "mcp/complete": {
    about: "Completes `/server:prompt` or `@server:uri`. A server is started only once its name and colon are typed.",
    ...USERS,
    params: z.strictObject({ cwd, typed: z.string() }),
    result: z.object({ offers: z.array(Offer) }),
  },
  "mcp/attach": {
    about: "Reads the resources that a text mentions as `@server:uri`. A mention of no server is just text.",
    ...USERS,
    params: z.strictObject({ cwd, text: z.string() }),
    result: z.object({
      attachments: z.array(z.object({ name: z.string(), text: z.string(), images: z.array(Image).optional() })),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
