import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { requireImage } from "../../protocol/content/image.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { Image } from "../sdk/index.ts";
import { fenced } from "./tool-calls.ts";

export interface Prompt {
  /** What the user typed, with a path in the place of each mention. */
  typed: string;
  /** The text of embedded files, to follow it. */
  attached: string[];
  images: Image[];
}

export function readPrompt(blocks: ContentBlock[]): Prompt {
  const prompt: Prompt = { typed: "", attached: [], images: [] };
  const say = (text: string): void => {
    prompt.typed += /\S$/.test(prompt.typed.slice(-1)) && /^\S/.test(text) ? ` ${text}` : text;
  };
  const show = (name: string, data: string): number =>
    prompt.images.push(requireImage(name, Buffer.from(data, "base64")));
  for (const block of blocks) {
    if (block.type === "text") say(block.text);
    else if (block.type === "image") show("The image", block.data);
    else if (block.type === "resource_link") say(nameOf(block.uri));
    else if (block.type === "resource") {
      const { resource } = block;
      const name = nameOf(resource.uri);
      say(name);
      if ("text" in resource) prompt.attached.push(`${name}, as the editor has it:\n${fenced(resource.text)}`);
      else show(name, resource.blob);
    } else throw new HearthError("InvalidParams", `Hearth cannot take ${block.type}. Send text or images.`);
  }
  return prompt;
}

/** A file by its path, with the fragment that names a selection. Anything else by its address. */
function nameOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
