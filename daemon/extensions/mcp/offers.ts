// A server's prompts and resources, as the user types them.
import type { GetPromptResult, Prompt, RequestOptions } from "@modelcontextprotocol/client";
import { HearthError } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Link } from "./link.ts";

const WORD = /(?:[^\s"']+=)?(?:"[^"]*"|'[^']*')(?!\S)|\S+/g;

export interface Offer {
  value: string;
  about: string;
}

/** A name as it can stand in a slash command or a mention. */
export function typable(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

export function aboutOf(...texts: (string | undefined)[]): string {
  return oneLine(texts.filter(Boolean).join(" · "), 200);
}

export async function promptsOf({ client }: Link, options: RequestOptions): Promise<Prompt[]> {
  return client.getServerCapabilities()?.prompts ? (await client.listPrompts(undefined, options)).prompts : [];
}

export function promptOffer(server: string, prompt: Prompt): Offer {
  return { value: `/${typable(server)}:${typable(prompt.name)}`, about: aboutOf(usageOf(prompt), prompt.description) };
}

export async function resourceOffers(server: string, { client }: Link, options: RequestOptions): Promise<Offer[]> {
  if (!client.getServerCapabilities()?.resources) return [];
  const [{ resources }, templates] = await Promise.all([
    client.listResources(undefined, options),
    // Many servers with resources do not know the request for templates.
    client.listResourceTemplates(undefined, options).catch(() => undefined),
  ]);
  const patterns = templates?.resourceTemplates.map((each) => ({ ...each, uri: each.uriTemplate })) ?? [];
  return [...resources, ...patterns].map(({ uri, name, description }) => {
    const mention = `${typable(server)}:${uri}`;
    return { value: /\s/.test(mention) ? `@"${mention}"` : `@${mention}`, about: aboutOf(name, description) };
  });
}

function usageOf(prompt: Prompt): string {
  return (prompt.arguments ?? []).map(({ name, required }) => (required ? name : `[${name}]`)).join(" ");
}

/** Each word is `name=value`, or goes to the next argument. The last argument takes all that is left. */
export function argumentsFor(command: string, prompt: Prompt, typed: string, given?: string[]): Record<string, string> {
  const words = given ?? (typed.match(WORD) ?? []).map((word) => word.replace(/^([^\s"']+=)?(["'])(.*)\2$/s, "$1$3"));
  const declared = prompt.arguments ?? [];
  const values = new Map<string, string>();
  const plain = words.filter((word) => {
    const named = declared.find(({ name }) => word.startsWith(`${name}=`));
    if (named) values.set(named.name, word.slice(named.name.length + 1));
    return !named;
  });
  const open = declared.filter(({ name }) => !values.has(name));
  for (const [index, { name }] of open.entries()) {
    if (plain.length > 0) values.set(name, plain.splice(0, index === open.length - 1 ? plain.length : 1).join(" "));
  }
  const missing = declared.find(({ name, required }) => required && !values.has(name));
  if (!missing && plain.length === 0) return Object.fromEntries(values);
  const fault = missing ? `needs ${missing.name}` : `has no argument for "${plain[0]}"`;
  throw new HearthError("InvalidParams", `/${command} ${fault}. Usage: /${command} ${usageOf(prompt)}`.trim());
}

export function promptText({ messages }: GetPromptResult): string {
  const isDialogue = messages.some(({ role }) => role !== "user");
  const parts = messages.map(({ role, content }) => {
    const text =
      content.type === "text"
        ? content.text
        : content.type === "resource_link"
          ? `[${content.name}: ${content.uri}]`
          : content.type === "resource" && "text" in content.resource
            ? `[${content.resource.uri}]\n${content.resource.text}`
            : `[The prompt's ${content.type} is left out.]`;
    return isDialogue ? `${role}: ${text}` : text;
  });
  return parts.join("\n\n").trim();
}
