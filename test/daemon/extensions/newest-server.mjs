// The official SDK's server, set to speak only 2026-07-28. Run as a program, it serves stdio.
import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const requestedSchema = {
  type: "object",
  properties: {
    seats: { type: "integer", minimum: 1, maximum: 9 },
    meal: {
      type: "string",
      oneOf: [
        { const: "v", title: "Végétarien" },
        { const: "f", title: "Fish" },
      ],
    },
    extras: { type: "array", items: { type: "string", enum: ["bag", "wifi", "lounge"] } },
    window: { type: "boolean", default: true },
  },
  required: ["seats"],
};

export function newestServer() {
  const server = new McpServer({ name: "newest", version: "1" });
  const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  server.registerTool("book", {}, ({ mcpReq: { inputResponses } }) =>
    inputResponses
      ? text(acceptedContent(inputResponses, "trip") ?? inputResponses.trip.action)
      : inputRequired({ inputRequests: { trip: inputRequired.elicit({ message: "Your trip?", requestedSchema }) } }),
  );
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(newestServer, { legacy: "reject" });
