import { messageOf, systemCode } from "../../protocol/errors.ts";
import { ToolError } from "../tool.ts";
import type { WebHost } from "./host.ts";

export const LARGEST_PAGE = 5 * 1024 * 1024;
const TIMEOUT_SECONDS = 30;

/** One GET, which follows no redirect. `use` reads what it needs of the response in time, and the rest is dropped. */
export async function download<Result>(
  url: URL,
  headers: Record<string, string>,
  { fetch, signal }: WebHost,
  use: (response: Response) => Promise<Result>,
): Promise<Result> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  let response: Response | undefined;
  try {
    response = await fetch(url, {
      headers: { "user-agent": "hearth", "accept-encoding": "gzip", ...headers },
      signal: AbortSignal.any([signal, timeout]),
    });
    return await use(response);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ToolError) throw error;
    if (timeout.aborted) throw new ToolError(`${url.host} took more than ${TIMEOUT_SECONDS} seconds.`);
    throw new ToolError(`Reading from ${url.host} failed: ${messageOf(error) || systemCode(error)}`);
  } finally {
    await response?.body?.cancel().catch(() => {});
  }
}

export function pageTooLarge(): ToolError {
  return new ToolError("The page is over the 5 MiB that this tool handles. Look for a smaller one, or use a command.");
}

/** The body as text, in the charset that its header names, or else its HTML. */
export async function bodyText({ headers, body }: Response, isHtml = false): Promise<string> {
  if (Number(headers.get("content-length")) > LARGEST_PAGE) throw pageTooLarge();
  const encoding = headers.get("content-encoding") ?? "identity";
  if (!["identity", "gzip", "deflate"].includes(encoding)) {
    throw new ToolError(`The page is packed with ${encoding}, which was not asked for.`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_PAGE) throw pageTooLarge();
    chunks.push(chunk);
  }
  const charset = /charset\s*=\s*"?([^\s";,]+)/i.exec(headers.get("content-type") ?? "")?.[1];
  const bytes = Buffer.concat(chunks);
  return isHtml ? htmlText(bytes, charset) : decode(bytes, charset);
}

/** Decodes as a browser does: by the byte-order mark, the header's charset or a `<meta>`, in that order. */
export async function htmlText(bytes: Buffer, transportLayerEncodingLabel?: string): Promise<string> {
  const { default: sniff } = await import("html-encoding-sniffer");
  return decode(bytes, sniff(bytes, { transportLayerEncodingLabel, defaultEncoding: "utf-8" }));
}

function decode(bytes: Buffer, charset: string | undefined): string {
  // Without `stream`, Node 20 reads windows-1252 as Latin-1, which has no euro sign or curly quotes.
  return new TextDecoder(charset).decode(bytes, { stream: true });
}
