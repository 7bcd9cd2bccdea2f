import { columns, oneLine, plural } from "../../protocol/text.ts";
import { printable, printableLine } from "../display/printable.ts";
import { homeShort } from "../display/sessions.ts";
import type { Result } from "../sdk/index.ts";

type Survey = Result<"mcp/list">;

const KINDS = ["tools", "prompts", "resources"] as const;

/** A line for each server, and with `isDetailed` one for each thing that it offers. */
export function serverLines({ servers, warning }: Survey, isDetailed: boolean): string[] {
  const lines = servers.flatMap((server) => {
    const { name, source, state, problem, protocolVersion } = server;
    const offered = KINDS.filter((kind) => server[kind].length > 0);
    const counts = offered.map((kind) => plural(server[kind].length, kind.slice(0, -1))).join(", ");
    const status = { connected: counts || "offers nothing", failed: "not connected", heldBack: "waits for trust" }[
      state
    ];
    const details = offered.flatMap((kind) => {
      const rows = server[kind].map(({ value, about }) => [printableLine(value), oneLine(printableLine(about), 70)]);
      return [
        `${kind}:`,
        ...columns(rows, 40)
          .split("\n")
          .map((row) => `  ${row}`),
      ];
    });
    const more = [
      ...(problem ? printable(problem).split("\n") : []),
      ...(isDetailed && protocolVersion ? [`protocol ${printableLine(protocolVersion)}`, ...details] : []),
    ];
    return [printableLine(`${name}: ${status} · ${homeShort(source)}`), ...more.map((line) => `  ${line}`)];
  });
  if (servers.length === 0) lines.push("There is no MCP server here. `hearth mcp add` adds one.");
  return warning ? [...lines, printableLine(warning)] : lines;
}
