import { EFFORTS, MODES } from "../../protocol/settings/choices.ts";
import type { ConnectOptions, SessionSettings } from "../sdk/index.ts";
import { type FlagValues, UsageError } from "./command.ts";

/** The flags of every command that starts turns. */
export const TURN_FLAGS = {
  agent: { value: "ID", about: "The main agent, for the rest of the session; see hearth agents" },
  provider: { value: "NAME", about: "The provider, for the rest of the session" },
  model: { short: "m", value: "NAME", about: "The model, for the rest of the session" },
  effort: { short: "e", value: "LEVEL", completes: EFFORTS, about: `How hard it thinks: ${EFFORTS.join(", ")}` },
  "base-url": { value: "URL", about: "Send requests there" },
  "api-key": { value: "KEY", about: "Use this key (others can see it in the process list)" },
  cwd: { short: "C", value: "DIR", about: "Work in this folder" },
  worktree: { optionalValue: "NAME", about: "Start in a new git worktree, on a branch named after the task or =NAME" },
  mode: { value: "MODE", completes: MODES, about: `What is asked, for the rest of the session: ${MODES.join(", ")}` },
  yolo: { short: "y", about: "Ask only where a rule says so, or to write outside the folder or to a guarded file" },
  web: { short: "w", about: "Let the model search the web, for the rest of the session" },
  sandbox: { about: "Confine commands to the folder, for the rest of the session" },
  session: { short: "s", value: "ID", completes: "sessions", about: "Continue that session" },
  continue: { short: "c", about: "Continue the folder's latest session" },
  thinking: { about: "Show the model's thinking" },
  verbose: { about: "Show tool results in full" },
} as const;

export type TurnFlags = FlagValues<typeof TURN_FLAGS>;

/** The choices that stay with the session. `--yolo` is not among them: it must be given each time. */
export function sessionSettings({ agent, provider, model, effort, sandbox, web, mode }: TurnFlags): SessionSettings {
  const chosenMode = MODES.find((each) => each === mode);
  if (mode !== undefined && !chosenMode) throw new UsageError(`--mode must be one of ${MODES.join(", ")}.`);
  const level = EFFORTS.find((each) => each === effort);
  if (effort !== undefined && !level) throw new UsageError(`--effort must be one of ${EFFORTS.join(", ")}.`);
  if (agent === "") throw new UsageError("--agent needs an id.");
  if (model === "") throw new UsageError("--model needs a name.");
  if (provider === "") throw new UsageError("--provider needs a name.");
  return {
    ...(provider && { provider }),
    ...(model && { model }),
    ...(level && { effort: level }),
    ...(chosenMode && { mode: chosenMode }),
    ...(sandbox && { sandbox }),
    ...(web && { webSearch: true }),
  };
}

/** The choices that hold for one prompt. Claude sends its reasoning only when `showThinking` asks for it. */
export function promptSettings({ yolo, thinking }: Pick<TurnFlags, "yolo" | "thinking">): SessionSettings | undefined {
  if (!yolo && !thinking) return undefined;
  return { ...(yolo && { autoApprove: true }), ...(thinking && { showThinking: true }) };
}

/** The key and base URL travel in the environment, which the daemon never stores. */
export function turnEnv(flags: Pick<TurnFlags, "provider" | "api-key" | "base-url">): ConnectOptions["env"] {
  const { provider, "api-key": key, "base-url": url } = flags;
  if (url !== undefined && !/^https?:\/\/./.test(url))
    throw new UsageError("--base-url must start with http:// or https://.");
  const owner = provider && (key || url) ? { HEARTH_PROVIDER: provider } : {};
  return { ...process.env, ...owner, ...(key && { HEARTH_API_KEY: key }), ...(url && { HEARTH_BASE_URL: url }) };
}
