import type { ToolHost } from "../tool.ts";
export interface WebHost extends ToolHost {
  /** Uses the client's proxy and certificates, and follows no redirect. */
  fetch(url: URL, init: RequestInit): Promise<Response>;
}
