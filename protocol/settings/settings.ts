import * as z from "zod";
import { Price } from "../content/cost.ts";
import { EFFORTS } from "./choices.ts";
import { Mode, RuleLists } from "./permissions.ts";
import { HttpUrl, ProviderProfile } from "./provider-profile.ts";

const positive = z.int().positive();
const ProviderName = z.string().regex(/^[\w-]+$/, "a provider's name has only letters, digits, _ and -");

/** Every config key. `docs/settings.md` explains them. */
export const Settings = z.strictObject({
  provider: ProviderName,
  providers: z.record(ProviderName, ProviderProfile),
  model: z.string().min(1),
  agentModels: z.record(z.string(), z.string().min(1)),
  effort: z.enum(EFFORTS),
  maxTokens: positive,
  maxIterations: positive,
  showThinking: z.boolean(),
  webSearch: z.boolean(),
  guard: z.enum(["off", "shell", "all"]),
  searxngURL: HttpUrl.optional(),
  braveKey: z.string().trim().regex(/^\S+$/, "must be one word").optional(),
  braveURL: HttpUrl.optional(),
  autoApprove: z.boolean(),
  mode: Mode,
  permissions: RuleLists,
  sandboxAutoApprove: z.boolean(),
  theme: z.enum(["auto", "dark", "light"]),
  baseURL: HttpUrl.optional(),
  apiKey: z.string().trim().min(1).optional(),
  fallbacks: z.union([z.boolean(), z.array(z.string().min(1))], 'give true, false or a list such as ["MODEL"]'),
  passKeysToCommands: z.boolean(),
  denyPaths: z.array(z.string().min(1)),
  extraFolders: z.array(z.string().regex(/^(\/|~|\w:)/, "give an absolute path")),
  worktreeFiles: z
    .array(z.string().regex(/^(?![/~]|\w:|(.*\/)?\.\.(\/|$))./, "give a path inside the repository"))
    .max(50),
  sandbox: z.boolean(),
  sandboxNetwork: z.boolean(),
  sandboxFolders: z.array(z.string().regex(/^(\/|~$|~\/)/, "give an absolute path")),
  contextWindow: positive.optional(),
  prices: z.record(z.string(), Price).optional(),
  sessionBudgetUsd: z.number().min(0).optional(),
  dailyBudgetUsd: z.number().min(0).optional(),
  cacheTtl: z.enum(["5m", "1h"]),
  keepWarmUsd: z.number().min(0),
  compactAt: z.number().min(0.1).max(1),
  firstByteSeconds: z.number().positive().max(86_400),
  streamIdleSeconds: z.number().positive().max(86_400),
  maxRetries: z.int().min(0).max(100),
  journalMegabytes: z.number().positive(),
  idleExitSeconds: z.number().min(0).max(2_000_000),
});
export type Settings = z.infer<typeof Settings>;

/** The `model` of a provider that has no default one, while none is chosen. */
export const NO_MODEL = "(none)";

export const DEFAULT_SETTINGS: Settings = {
  provider: "anthropic",
  providers: {},
  model: "claude-opus-5-6",
  agentModels: {},
  effort: "high",
  maxTokens: 64_000,
  maxIterations: 60,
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
];

/** These are stored in the log, so a key has no place among them. */
export const SessionSettings = z
  .strictObject(
    Settings.omit({
      apiKey: true,
      providers: true,
      searxngURL: true,
      braveKey: true,
      braveURL: true,
      journalMegabytes: true,
      idleExitSeconds: true,
    }).shape,
    {
      error(issue) {
        if (issue.code !== "unrecognized_keys") return undefined;
        const [key = ""] = issue.keys;
        if (issue.keys.includes("apiKey"))
          return "apiKey is no session setting: run `hearth login`, or set HEARTH_API_KEY in the client's environment";
        return Object.hasOwn(Settings.shape, key)
          ? `${key} is no session setting: change it with \`hearth config set\``
          : `There is no setting ${key}. \`hearth config\` lists them`;
      },
    },
  )
  .partial()
  .meta({ id: "SessionSettings" });
export type SessionSettings = z.infer<typeof SessionSettings>;
