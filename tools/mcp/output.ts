import type { CallToolResult, ContentBlock, Tool } from "@modelcontextprotocol/client";
import type { Image } from "../../protocol/content/content.ts";
import { inspectImage } from "../../protocol/content/image.ts";
import { middleCut, oneLine, plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import type { ToolOutput } from "../tool.ts";
import type { McpPeer } from "./access.ts";

const MOST_LINKS = 100;
const MOST_IMAGES = 3;
/** Past this many characters, schemas are given only for a search. */
const LONGEST_LISTING = 16_000;
const LONGEST_INSTRUCTIONS = 2000;

type Listing = Awaited<ReturnType<McpPeer["listTools"]>>;

export function describeTools({ tools, instructions }: Listing, search: string, budget: number): ToolOutput {
  const found = matching(tools, search);
  const outcome = plural(found.length, "tool");
  const details = { counts: { tools: found.length } };
  if (found.length === 0) return { outcome, details, text: `None of its ${plural(tools.length, "tool")} matches.` };
  const intro = instructions && !search ? [middleCut(instructions, Math.min(LONGEST_INSTRUCTIONS, budget / 4))] : [];
  const whole = [...intro, ...found.map(withSchema)].join("\n\n");
  if (found.length === 1 || whole.length <= Math.min(budget, LONGEST_LISTING)) return { outcome, details, text: whole };
  const brief = found.map(({ name, description = "" }) => `${name}: ${oneLine(description, 100)}`);
  const lines = linesWithin([...intro, ...brief], budget);
  const note = `[${lines.length - intro.length} of ${outcome}. Give a name or some words as search, to see schemas.]`;
  return { outcome, details, text: [...lines, note].join("\n") };
}

export function withNotes(output: ToolOutput, notes: string[]): ToolOutput {
  return { ...output, text: [output.text, ...notes].join("\n") };
}

function matching(tools: Tool[], search: string): Tool[] {
  const named = tools.find(({ name }) => name === search);
  const words = search.toLowerCase().split(/\s+/);
  const hasAll = ({ name, description = "" }: Tool): boolean =>
    words.every((word) => `${name} ${description}`.toLowerCase().includes(word));
  return named ? [named] : tools.filter(hasAll);
}

function withSchema({ name, description = "", inputSchema }: Tool): string {
  return `${name}: ${description}\n${JSON.stringify({ ...inputSchema, $schema: undefined })}`;
}

export function describeResult({ content, structuredContent, isError }: CallToolResult, budget: number): ToolOutput {
  const images: Image[] = [];
  const parts = content.map((block) => textOf(block, images));
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text")) {
    parts.push(JSON.stringify(structuredContent));
  }
  const text = middleCut(parts.join("\n"), budget).trim() || "The server's answer is empty.";
  const links = content
    .filter((block) => block.type === "resource_link")
    .slice(0, MOST_LINKS)
    .map(({ uri, name }) => ({ url: uri, title: name }));
  return {
    ok: !isError,
    text,
    images: images.length > 0 ? images : undefined,
    details: links.length > 0 ? { links } : undefined,
  };
}

/** An image that a model can take is added to `images`. A broken one would make every later request fail. */
function textOf(block: ContentBlock, images: Image[]): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image": {
      if (images.length === MOST_IMAGES) return `[An image is left out: a result may have ${MOST_IMAGES}.]`;
      const found = inspectImage(Buffer.from(block.data, "base64")) ?? { problem: "it is no PNG, JPEG, GIF or WebP" };
      if ("problem" in found) return `[An image is left out: ${found.problem}.]`;
      images.push(found.image);
      return `[Image: ${found.about}]`;
    }
    case "audio":
      return "[Audio is left out.]";
    case "resource_link":
      return `[${block.name}: ${block.uri}]`;
    case "resource":
      return `[${block.resource.uri}]\n${"text" in block.resource ? block.resource.text : "[Its bytes are left out.]"}`;
  }
}
