import * as z from "zod";
import { Price } from "../content/cost.ts";
import { EFFORTS } from "./choices.ts";
import { ForgeEntry, ForgeHost } from "./forges.ts";
import { Mode, RuleLists } from "./permissions.ts";
import { HttpUrl, ProviderProfile } from "./provider-profile.ts";

const positive = z.int().positive();
const ProviderName = z.string().regex(/^[\w-]+$/, "a provider's name has only letters, digits, _ and -");
const InRepository = z.string().regex(/^(?![/~]|\w:|(.*\/)?\.\.(\/|$))./, "give a path inside the repository");

/** Every config key. `npm run generate` writes the descriptions into `docs/reference/settings.md`. */
export const Settings = z.strictObject({
  provider: ProviderName.describe("The provider of the model. If unset, your keys decide."),
  providers: z.record(ProviderName, ProviderProfile).describe("Your own providers, and changes to the built-in ones."),
  model: z.string().min(1).describe("The model's name. Each provider has its own default."),
  agentModels: z
    .record(z.string(), z.string().min(1))
    .describe('A model for each sub-agent, such as `{"reader": "claude-haiku-5-5"}`.'),
  effort: z.enum(EFFORTS).describe("How hard the model thinks."),
  maxTokens: positive.describe("The longest reply, in tokens."),
  maxIterations: positive.describe("The most requests in one turn."),
  showThinking: z.boolean().describe("Show the model's thinking."),
  webSearch: z.boolean().describe("Let the model search the web."),
  guard: z
    .enum(["off", "shell", "all"])
    .describe("What the hook for Claude Code steers: nothing, its shell, or its file tools too."),
  searxngURL: HttpUrl.optional().describe("A SearXNG server, for web search with providers other than Anthropic."),
  braveKey: z
    .string()
    .trim()
    .regex(/^\S+$/, "must be one word")
    .optional()
    .describe("A Brave Search key, for web search with providers other than Anthropic."),
  braveURL: HttpUrl.optional().describe("Where Brave searches go, if not to Brave itself."),
  autoApprove: z.boolean().describe("`--yolo` for every turn."),
  mode: Mode.describe("What the model may do without asking."),
  permissions: RuleLists.describe("Lists of rules under `allow`, `ask` and `deny`."),
  sandboxAutoApprove: z.boolean().describe("Run sandboxed commands without asking, unless a rule says otherwise."),
  theme: z.enum(["auto", "dark", "light"]).describe("The terminal's background. `auto` goes by `COLORFGBG`."),
  baseURL: HttpUrl.optional().describe("Anthropic's address. Another provider's goes under `providers`."),
  apiKey: z.string().trim().min(1).optional().describe("Anthropic's key. Another provider's goes under `providers`."),
  fallbacks: z
    .union([z.boolean(), z.array(z.string().min(1))], 'give true, false or a list such as ["MODEL"]')
    .describe("Let another model go on after a refusal: `true`, or a list of models."),
  passKeysToCommands: z.boolean().describe("Leave the model's keys in the environment of commands."),
  denyPaths: z.array(z.string().min(1)).describe("Files that no file tool may touch. Your list replaces the default."),
  extraFolders: z
    .array(z.string().regex(/^(\/|~|\w:)/, "give an absolute path"))
    .describe("Where `hearth batch` and `tools/run` may go outside the working folder."),
  worktreeFiles: z.array(InRepository).max(50).describe("Ignored files, such as `.env`, to copy into a new worktree."),
  worktreeFolders: z
    .record(InRepository, z.enum(["clone", "link"]))
    .optional()
    .describe('Ignored folders that a new worktree gets, such as `{"node_modules": "clone", ".venv": "link"}`.'),
  sandbox: z.boolean().describe("Confine commands in the sandbox."),
  sandboxNetwork: z.boolean().describe("Let sandboxed commands use the network, this machine's own ports included."),
  sandboxFolders: z
    .array(z.string().regex(/^(\/|~$|~\/)/, "give an absolute path"))
    .describe("More folders that sandboxed commands may write in, such as `~/.npm`. They must exist."),
  contextWindow: positive
    .optional()
    .describe("The model's window in tokens, where Hearth does not know it or you want less."),
  prices: z
    .record(z.string(), Price)
    .optional()
    .describe("Your own prices, by model, in US dollars for a million tokens."),
  sessionBudgetUsd: z.number().min(0).optional().describe("The most that one session may cost."),
  dailyBudgetUsd: z
    .number()
    .min(0)
    .optional()
    .describe("The most that all sessions together may cost in a day, from local midnight."),
  cacheTtl: z.enum(["5m", "1h"]).describe("How long Anthropic keeps the prompt cache."),
  keepWarmUsd: z.number().min(0).describe("What a waiting turn may spend to keep the prompt cache."),
  compactAt: z.number().min(0.1).max(1).describe("The share of the window at which a conversation is compacted."),
  firstByteSeconds: z.number().positive().max(86_400).describe("How long a reply may take to begin."),
  streamIdleSeconds: z.number().positive().max(86_400).describe("How long a reply may fall silent."),
  maxRetries: z.int().min(0).max(100).describe("How often a failed request is tried again."),
  desktopAlerts: z
    .boolean()
    .optional()
    .describe("Show on the desktop when unattended work is done, gives up or needs you."),
  webhookURL: z
    .string()
    .regex(/^https?:\/\/\S+$/, "give a URL that starts with http:// or https://")
    .optional()
    .describe("Where to post those alerts, such as a webhook of Slack or Discord, or a topic of ntfy."),
  otherTools: z
    .boolean()
    .optional()
    .describe("Read the settings, instructions and servers of Claude Code, Codex and Cursor where they are."),
  forges: z
    .record(ForgeHost, ForgeEntry)
    .optional()
    .describe('Your own forges by host, such as `{"git.example": {"kind": "gitea"}}`.'),
  forgeTokens: z
    .record(ForgeHost, z.string().min(1))
    .optional()
    .describe("The tokens that `hearth login HOST` has saved."),
  forgePollSeconds: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe("The shortest wait between two looks at a watched pull request."),
  journalMegabytes: z.number().positive().describe("How much old file content is kept for undo."),
  idleExitSeconds: z.number().min(0).max(2_000_000).describe("When an idle daemon exits. 0 means never."),
});
export type Settings = z.infer<typeof Settings>;

/** The `model` of a provider that has no default one, while none is chosen. */
export const NO_MODEL = "(none)";

export const DEFAULT_POLL_SECONDS = 20;

export const DEFAULT_SETTINGS: Settings = {
  provider: "anthropic",
  providers: {},
  model: "claude-opus-5-6",
  agentModels: {},
  effort: "high",
  maxTokens: 64_000,
  maxIterations: 500,
  showThinking: false,
  webSearch: false,
  guard: "shell",
  autoApprove: false,
  mode: "ask",
  permissions: {},
  sandboxAutoApprove: false,
  theme: "auto",
  fallbacks: false,
  passKeysToCommands: false,
  denyPaths: [
    "id_{rsa,dsa,ecdsa,ed25519}{,_sk}",
    "*.{pem,key,p12,pfx,ppk}",
    "~/.{ssh,gnupg}",
    "$HEARTH_HOME/{config.json,daemon.token}",
    "$HEARTH_HOME/mcp-tokens.json",
    "$HEARTH_HOME/web",
  ],
  extraFolders: [],
  worktreeFiles: [],
  sandbox: false,
  sandboxNetwork: false,
  sandboxFolders: [],
  cacheTtl: "5m",
  keepWarmUsd: 0,
  compactAt: 0.8,
  firstByteSeconds: 600,
  streamIdleSeconds: 300,
  maxRetries: 8,
  desktopAlerts: true,
  otherTools: true,
  forgePollSeconds: DEFAULT_POLL_SECONDS,
  journalMegabytes: 256,
  idleExitSeconds: 1800,
};

/** What a project's `.hearth.json` may choose: nothing that holds a secret, redirects one or skips a question. */
export const PROJECT_KEYS: readonly (keyof Settings)[] = [
  "model",
  "effort",
  "maxTokens",
  "maxIterations",
  "showThinking",
  "webSearch",
  "guard",
  "worktreeFiles",
  "worktreeFolders",
];

export const MOST_ADDED_FOLDERS = 50;
export const AddedFolders = z
  .array(z.string().regex(/^(\/|\w:[\\/]|\\\\)[^\0]*$/, "give an absolute path"))
  .max(MOST_ADDED_FOLDERS);

/** What only a prompt or a watch can choose. No config file or session holds these. */
const ONE_TURN = {
  addDirs: AddedFolders.optional().describe(
    "Folders that count as inside the working folder, for the turn and its sub-agents.",
  ),
  appendSystemPrompt: z.string().max(200_000).optional().describe("Added to the system prompt of the turn."),
};

/** These are stored in the log, so a key has no place among them. */
export const SessionSettings = z
  .strictObject(
    Settings.omit({
      apiKey: true,
      providers: true,
      searxngURL: true,
      braveKey: true,
      braveURL: true,
      desktopAlerts: true,
      webhookURL: true,
      otherTools: true,
      forges: true,
      forgeTokens: true,
      forgePollSeconds: true,
      journalMegabytes: true,
      idleExitSeconds: true,
    }).shape,
    {
      error(issue) {
        if (issue.code !== "unrecognized_keys") return undefined;
        const [key = ""] = issue.keys;
        if (issue.keys.includes("apiKey"))
          return "apiKey is no session setting: run `hearth login`, or set HEARTH_API_KEY in the client's environment";
        if (Object.hasOwn(ONE_TURN, key)) return `${key} holds for one turn: give it with a prompt or a watch`;
        return Object.hasOwn(Settings.shape, key)
          ? `${key} is no session setting: change it with \`hearth config set\``
          : `There is no setting ${key}. \`hearth config\` lists them`;
      },
    },
  )
  .partial()
  .meta({ id: "SessionSettings" });
export type SessionSettings = z.infer<typeof SessionSettings>;

export const TurnSettings = SessionSettings.extend(ONE_TURN).meta({ id: "TurnSettings" });
export type TurnSettings = z.infer<typeof TurnSettings>;
