import { fetchAction } from "../action.ts";
import { type ToolContext, ToolError } from "../tool.ts";
import { bodyText, download } from "./download.ts";
import type { WebHost } from "./host.ts";

const MOST_REDIRECTS = 5;
const LONGEST_URL = 4000;
const REDIRECTS = [301, 302, 303, 307, 308];
const ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5";
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|javascript)$/;

export interface SourcePage {
  text: string;
  isHtml: boolean;
  /** Where a redirect led. */
  movedTo?: URL;
}

export function webAddress(text: string, base?: URL): URL {
  if (!URL.canParse(text, base?.href)) throw new ToolError(`${text} is not a valid URL.`);
  const url = new URL(text, base);
  if (!/^https?:$/.test(url.protocol)) throw new ToolError(`Only http and https are fetched, not ${url.protocol}`);
  // To a person who is asked, `https://trusted.example@other.example` reads as the wrong host.
  if (url.username || url.password) throw new ToolError("A URL with a user name or password is not fetched.");
  if (url.href.length > LONGEST_URL) throw new ToolError(`A URL may have ${LONGEST_URL} characters at most.`);
  return url;
}

/**
 * Fetches a URL that has been allowed, and asks before each further host. No connection is open while it waits. After
 * a restart it starts over, and the gate finds the answers that were given.
 */
export async function fetchPage(first: URL, context: ToolContext<WebHost>): Promise<SourcePage> {
  const allowed = new Set([first.host]);
  let url = first;
  for (let redirects = 0; ; redirects++) {
    const found = await download(url, { accept: ACCEPT }, context, (response) => readResponse(response, url));
    if (!(found instanceof URL)) return { ...found, movedTo: url === first ? undefined : url };
    if (redirects === MOST_REDIRECTS) throw new ToolError(`Gave up after ${MOST_REDIRECTS} redirects, at ${url}`);
    if (!allowed.has(found.host)) {
      await context.authorize(fetchAction("read_docs", `fetch ${found} (redirected from ${url.host})`, found));
      allowed.add(found.host);
    }
    url = found;
  }
}

async function readResponse(response: Response, url: URL): Promise<SourcePage | URL> {
  const { status, ok, headers } = response;
  const location = headers.get("location");
  if (location && REDIRECTS.includes(status)) return webAddress(location, url);
  if (!ok) throw new ToolError(`${url.host} answered ${status} for ${url.pathname}`);
  const type = headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() || "of no stated type";
  if (!TEXT_TYPE.test(type)) throw new ToolError(`The page is ${type}, not text; it is not shown.`);
  const isHtml = type.includes("html");
  return { text: await bodyText(response, isHtml), isHtml };
}
