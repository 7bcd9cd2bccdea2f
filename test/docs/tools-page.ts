// Renders docs/reference/tools.md from what a daemon lists, and what it offers a model.
import { code, escaped, page, table } from "./markdown.ts";

function typeOf(schema): string {
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (Object.keys(schema.properties ?? {}).length > 0)
    return `{${Object.keys(schema.properties).map(code).join(", ")}}`;
  return schema.type ?? "any";
}

function fields({ properties = {}, required = [] }): string {
  const lines = Object.entries(properties).map(([name, field]) => {
    const notes = [typeOf(field), "default" in field && `default ${code(JSON.stringify(field.default))}`];
    const meaning = field.description ? `: ${escaped(field.description)}` : "";
    return `- ${code(name + (required.includes(name) ? "" : "?"))} (${notes.filter(Boolean).join("; ")})${meaning}`;
  });
  return lines.join("\n");
}

/** The description of `batch` has a line for each tool that the model can call only there. */
const BATCH_LINE = /^(\w+) \{.*\}: .*$/gm;

function section({ name, description, inputSchema }): string[] {
  const [text, ...items] = escaped(description.replace(BATCH_LINE, "")).trim().split("\n");
  const about = [text.replace(/ It also takes:$/, ""), ...items.map((item) => `- ${item}`)].join("\n");
  return [`### ${name}`, about, items.length > 0 ? "Input:" : "", fields(inputSchema)];
}

export function toolsPage(listed, offered): string {
  const batch = offered.find(({ name }) => name === "batch");
  const inBatch = [...batch.description.matchAll(BATCH_LINE)].map(([, name]) => name);
  const ways = ["The model calls directly", "The model calls inside `batch`", "Not for the model"];
  const wayOf = (name) => ways[offered.some((tool) => tool.name === name) ? 0 : inBatch.includes(name) ? 1 : 2];
  const names = (level, way) =>
    listed.filter((tool) => tool.level === level && wayOf(tool.name) === way).map(({ name }) => code(name));
  const levels = [...new Set(listed.map(({ level }) => level))];
  return page("Tools", "a running daemon", [
    "Look up a tool's input. The descriptions are the tools' own, and `?` marks an optional field.\n[How the tools behave](tool-behaviour.md) has their limits and edge cases.",
    "## Workspace tools",
    "[`hearth batch`](../guides/batch.md) and `tools/run` take all of these, and `hearth batch ops` lists their colon forms.",
    table(
      ["Level", ...ways],
      levels.map((level) => [level, ...ways.map((way) => names(level, way).join(", "))]),
    ),
    ...listed.flatMap(section),
    "## For the model only",
    "[Web search](tool-behaviour.md#search) adds `web_search`, and a custom agent can list [a few more](../guides/agents.md#tool-names).",
    ...offered.filter(({ name }) => !listed.some((tool) => tool.name === name)).flatMap(section),
  ]);
}
