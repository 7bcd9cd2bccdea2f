import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import type { Env } from "../../../protocol/environment.ts";
import { shellName } from "../../../tools/system-shell.ts";

const SYSTEM_NAMES: Record<string, string> = { darwin: "macOS", linux: "Linux", win32: "Windows" };

/** One thing that the model is told about where it works. It holds no date or id, so it changes only with the facts. */
export interface Briefing {
  topic: string;
  /** Empty if there is nothing to tell. */
  text: string;
  digest: string;
  warning?: string;
}

export function environmentBriefing(cwd: string, env: Env): Briefing {
  const system = SYSTEM_NAMES[process.platform] ?? process.platform;
  const folder = existsSync(cwd) ? cwd : `${cwd} (it no longer exists)`;
  return briefing("environment", `Working folder: ${folder}\nSystem: ${system}\nShell: ${shellName(env)}`);
}

export function briefing(topic: string, text: string, warning?: string): Briefing {
  return { topic, text, digest: hash("sha256", text).slice(0, 16), warning };
}
