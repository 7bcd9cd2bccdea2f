import type { Image } from "./content.ts";

const OPENING = /\n\n<attachment name="([^\n]*)">\n/g;

export interface Attachment {
  name: string;
  text: string;
  images?: Image[];
}

export function withAttachments(typed: string, attachments: Attachment[]): { text: string; images?: Image[] } {
  const blocks = attachments.map(
    ({ name, text }) => `\n\n<attachment name="${name.replace(/\s+/g, " ")}">\n${text}\n</attachment>`,
  );
  const images = attachments.flatMap((attachment) => attachment.images ?? []);
  return { text: typed + blocks.join(""), images: images.length > 0 ? images : undefined };
}

export function splitAttachments(text: string): { typed: string; names: string[] } {
  const openings = [...text.matchAll(OPENING)];
  return { typed: text.slice(0, openings[0]?.index), names: openings.map(([, name = ""]) => name) };
}
