// What the side panel and the extension host say to each other.
import * as z from "zod/mini";
import type { Attachment } from "../../../../protocol/content/attachments.ts";
import type { SessionInfo } from "../../../../protocol/methods/methods.ts";
import type { RpcMessage } from "../../../core/transport.ts";

/** How the window stands with the daemon. */
export type Link =
  { state: "connected" | "connecting" | "stopped" | "untrusted" } | { state: "missing" | "failed"; reason: string };

export interface Root {
  name: string;
  /** With its links resolved, as the daemon has a session's folder. */
  path: string;
}

/** Something of the editor's that waits to go with the next prompt. */
export interface Context extends Attachment {
  /** The root folder that it comes from. */
  root?: string;
}

export interface PanelState {
  link: Link;
  roots: Root[];
  sessions: SessionInfo[];
  /** The session that is open. Without one, the panel lists them. */
  sessionId?: string;
  attached: Context[];
}

/** What has been typed and not sent, by the key that its component gave it. */
export type Drafts = Record<string, string>;

/** A `channel` is one connection of the panel's to the daemon. Its number keeps late messages from the next one. */
export type ToPanel =
  | { type: "state"; state: PanelState }
  | { type: "drafts"; drafts: Drafts }
  | { type: "focus" }
  | { type: "opened" | "closed"; channel: number }
  | { type: "rpc"; channel: number; message: RpcMessage };

const Call = z.object({ id: z.number(), method: z.string(), params: z.optional(z.unknown()) });
export type Call = z.infer<typeof Call>;

export const FromPanel = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal(["open", "close"]), channel: z.number() }),
  z.object({ type: z.literal("call"), channel: z.number(), call: Call }),
  z.object({ type: z.literal("show"), sessionId: z.optional(z.string()) }),
  z.object({ type: z.literal("draft"), key: z.string(), text: z.string() }),
  z.object({ type: z.literal("detach"), names: z.array(z.string()) }),
  z.object({ type: z.literal("openFile"), cwd: z.string(), path: z.string(), line: z.optional(z.number()) }),
  z.object({ type: z.literal("openEdit"), approvalId: z.string() }),
  z.object({ type: z.literal("do"), action: z.enum(["start", "signIn", "settings", "trust", "openFolder", "review"]) }),
]);
export type FromPanel = z.infer<typeof FromPanel>;
export type Action = Extract<FromPanel, { type: "do" }>["action"];
