import * as z from "zod";

const texts = z.record(z.string(), z.string()).default({});

/** An entry of `.mcp.json`. Other programs read that file too, so their fields are dropped and not refused. */
export const McpServer = z
  .object({
    type: z.string().optional().describe("`stdio`, `http` or `sse`. By default, `command` or `url` tells."),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: texts,
    url: z.string().min(1).optional(),
    headers: texts,
    shared: z.boolean().default(true).describe("If false, each session has its own process or connection."),
    timeoutSeconds: z.number().positive().max(3600).default(120),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), "give either command or url")
  .meta({ id: "McpServer" });
export type McpServer = z.infer<typeof McpServer>;

export const McpServerName = z
  .string()
  .regex(/^\w[\w .-]{0,63}$/, "a server's name has up to 64 letters, digits, spaces and _ . -");

export const McpServers = z.record(McpServerName, McpServer);
export type McpServers = z.infer<typeof McpServers>;
