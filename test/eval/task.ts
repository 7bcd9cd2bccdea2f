import { readFileSync } from "node:fs";
import type * as z from "zod";
import { messageOf } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import type { ScratchDaemon } from "./scratch-daemon.ts";

/** `skipped` and `error` say nothing about the model, so a resumed run tries those tasks again. */
export const OUTCOMES = ["passed", "failed", "not judged", "skipped", "error"] as const;

export interface Verdict {
  outcome: (typeof OUTCOMES)[number];
  detail?: string;
  /** A SWE-bench prediction. */
  patch?: string;
}

export interface Assignment {
  cwd: string;
  prompt: string;
  judge(): Promise<Verdict>;
}

export interface Task {
  id: string;
  /** Lays the task out in the daemon's scratch folder, or says why the model cannot be given it. */
  prepare(daemon: ScratchDaemon): Promise<Assignment | Verdict>;
}

/** Without a byte-order mark. */
export const readText = (path: string): string => new TextDecoder().decode(readFileSync(path));

export function parseJson<Value>(schema: z.ZodType<Value>, text: string, where: string): Value {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Error(`${where} is not JSON: ${messageOf(error)}`);
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(`${where} is wrong at ${explainIssues(parsed.error)}`);
  return parsed.data;
}
