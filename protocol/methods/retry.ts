import type { METHODS, Method } from "./methods.ts";

type Retries = {
  [M in Method as (typeof METHODS)[M]["retry"] extends "unsafe" ? never : M]: (typeof METHODS)[M]["retry"];
};

/** The method table's `retry`, for clients that must not load its schemas. The compiler holds the two equal. */
const RETRIES: Partial<Record<Method, "safe" | "withId">> = {
  "agents/list": "safe",
  "approval/answer": "safe",
  "approval/diff": "safe",
  "approval/list": "safe",
  "auth/require": "safe",
  "commands/list": "safe",
  "config/get": "safe",
  "daemon/prove": "safe",
  "daemon/status": "safe",
  "files/find": "safe",
  "job/list": "safe",
  "models/list": "safe",
  "permissions/list": "safe",
  "providers/find": "safe",
  "providers/list": "safe",
  "session/context": "safe",
  "session/diff": "safe",
  "session/events": "safe",
  "session/get": "safe",
  "session/list": "safe",
  "session/prompt": "withId",
  "session/resume": "safe",
  "session/serveBuffers": "safe",
  "session/serveTools": "safe",
  "session/subscribe": "safe",
  "session/tools": "safe",
  "session/unsubscribe": "safe",
  "tools/list": "safe",
  "trust/get": "safe",
  "trust/list": "safe",
  "usage/report": "safe",
} satisfies Retries;

/** Whether sending this call a second time cannot do a thing twice. */
export function isRepeatable(method: Method, params: object): boolean {
  const retry = RETRIES[method];
  return retry === "safe" || (retry === "withId" && "id" in params && Boolean(params.id));
}
