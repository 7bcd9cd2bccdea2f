import type * as z from "zod";
import type { JsonObject } from "../../protocol/content/content.ts";
import type { Env } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import { ForgeHost } from "../../protocol/settings/forges.ts";
import { hostPathOf } from "../../protocol/settings/host-path.ts";
import { modeAfter, tighter } from "../../protocol/settings/permissions.ts";
import {
  DEFAULT_SETTINGS,
  NO_MODEL,
  PROJECT_KEYS,
  type SessionSettings,
  Settings,
  type TurnSettings,
} from "../../protocol/settings/settings.ts";
import { statePaths } from "../../protocol/wire/address.ts";
import { COMMAND_KINDS, LONE_COMMANDS } from "../../tools/project.ts";
import { commandsIn } from "./commands.ts";
import { settingsFileOf } from "./files/checkout.ts";
import { readConfigFile, writeConfigValue } from "./files/config-file.ts";
import { atOneMoment } from "./files/moment.ts";
import { planningBy } from "./other-tools/claude-settings.ts";
import {
  inferProvider,
  isAnothersKey,
  ownSettings,
  profileOf,
  type Sourced,
  sourced,
  variable,
} from "./provider-settings.ts";

export interface ResolvedSettings {
  settings: Settings;
  /** Where each key that is not at its default came from. */
  sources: Record<string, string>;
  warnings: string[];
}

export interface SettingsScope {
  env: Env;
  cwd?: string;
  /** From the session, or from flags. */
  chosen?: SessionSettings;
}

/** A turn goes back and forth between the choices of its prompt and those of its session. */
const MOST_CHOICES = 8;

const SomeSettings = Settings.partial();
const KEYS: readonly string[] = Object.keys(Settings.shape);
const COMMAND_KEYS: readonly string[] = [...COMMAND_KINDS, ...LONE_COMMANDS];

const VARIABLES: readonly [variable: string, key: keyof Settings][] = [
  ["HEARTH_PROVIDER", "provider"],
  ["HEARTH_MODEL", "model"],
];

/** The user's and the project's config. Files are read at each use, so an edit applies to the next turn. */
export class Config {
  readonly path: string;
  private readonly lastByEnv = new WeakMap<Env, { inputs: unknown[]; byChosen: Map<string, ResolvedSettings> }>();

  constructor(readonly home: string) {
    this.path = statePaths(home).config;
  }

  /** The files are read each time. Only the work of combining them is skipped, where nothing has changed. */
  resolve(scope: SettingsScope): ResolvedSettings {
    return atOneMoment(() => this.read(scope));
  }

  private read(scope: SettingsScope): ResolvedSettings {
    const projectFile = scope.cwd && settingsFileOf(scope.cwd);
    const users = readConfigFile(this.path);
    const planner = scope.cwd && users.otherTools !== false ? planningBy(scope.cwd, scope.env) : undefined;
    const inputs = [users, planner, projectFile, projectFile && readConfigFile(projectFile)];
    let last = this.lastByEnv.get(scope.env);
    if (!last?.inputs.every((input, index) => input === inputs[index]) || last.byChosen.size > MOST_CHOICES) {
      last = { inputs, byChosen: new Map() };
      this.lastByEnv.set(scope.env, last);
    }
    const chosen = JSON.stringify(scope.chosen ?? {});
    const resolved = last.byChosen.get(chosen) ?? this.combine(scope, projectFile, planner);
    last.byChosen.set(chosen, resolved);
    const { settings, sources, warnings } = resolved;
    return { settings: { ...settings }, sources: { ...sources }, warnings: [...warnings] };
  }

  private combine(
    { env, chosen = {} }: SettingsScope,
    projectFile: string | undefined,
    planner: string | undefined,
  ): ResolvedSettings {
    const resolved: ResolvedSettings = { settings: { ...DEFAULT_SETTINGS }, sources: {}, warnings: [] };
    const apply = (source: string, values: JsonObject): void => {
      const valid = validate(source, values);
      const mode = modeAfter(resolved.settings.mode, valid);
      Object.assign(resolved.settings, valid, { mode, autoApprove: mode === "yolo" });
      for (const key of Object.keys(values)) resolved.sources[key] = source;
    };
    const applyFile = (path: string, allowed: readonly string[], why: string): void => {
      const file = readConfigFile(path);
      const commands = commandsIn(path, file);
      const entries = Object.entries(file).filter(([key]) => !Object.hasOwn(commands, key));
      apply(path, Object.fromEntries(entries.filter(([key]) => allowed.includes(key))));
      const ignored = entries.map(([key]) => key).filter((key) => !allowed.includes(key));
      if (ignored.length > 0) resolved.warnings.push(`Ignored ${ignored.join(", ")} in ${path}: ${why}.`);
    };

    applyFile(this.path, KEYS, "there is no such setting");
    if (planner && !resolved.sources.mode) apply(planner, { mode: "plan" });
    if (projectFile) {
      const { mode } = validate(projectFile, { mode: readConfigFile(projectFile).mode });
      const tightens = mode && tighter(mode, resolved.settings.mode) === mode;
      const why = `a project may set only ${[...PROJECT_KEYS, ...COMMAND_KEYS].join(", ")} and a tighter mode`;
      applyFile(projectFile, tightens ? [...PROJECT_KEYS, "mode"] : PROJECT_KEYS, why);
    }
    const applyValue = (key: keyof Settings, found: Sourced | undefined): void => {
      if (found) apply(found.source, { [key]: found.value });
    };
    for (const [name, key] of VARIABLES) applyValue(key, variable(env, name));

    const { settings, sources } = resolved;
    const saved = { ...settings };
    const named = sources.provider && settings.provider;
    if (!named) applyValue("provider", inferProvider(saved, this.path, env));
    for (const key of ["apiKey", "baseURL"] as const) {
      delete settings[key];
      delete sources[key];
    }
    apply("session", chosen);

    const { provider } = settings;
    const own = ownSettings(provider, saved, this.path, env);
    // These two name no provider. They are for the one in force, unless it is plain that they are another's.
    const neutral = !named || named === provider ? env : {};
    const neutralKey = variable(neutral, "HEARTH_API_KEY");
    const profile = profileOf(provider, saved);
    const isAnthropics = neutralKey && isAnothersKey(neutralKey.value, profile);
    applyValue("apiKey", isAnthropics ? own.apiKey : (neutralKey ?? own.apiKey));
    applyValue("baseURL", sourced(chosen.baseURL, "session") ?? variable(neutral, "HEARTH_BASE_URL") ?? own.baseURL);
    if (profile.contextWindow && !chosen.contextWindow) apply(this.path, { contextWindow: profile.contextWindow });
    if (!sources.model) settings.model = profile.model ?? NO_MODEL;
    return resolved;
  }

  /** The settings of one turn, which may have choices of its own. */
  resolveFor(scope: SettingsScope, changes: SessionSettings | undefined): ResolvedSettings {
    return this.resolve({ ...scope, chosen: this.merge(scope, changes) });
  }

  /**
   * The chosen settings of `scope` with `changes` merged in. A model and a base URL belong to one provider, so a
   * change of provider leaves them behind.
   */
  merge(scope: SettingsScope, ofTurn: TurnSettings = {}): SessionSettings {
    const { addDirs: _addDirs, appendSystemPrompt: _appendSystemPrompt, ...given } = ofTurn;
    const changes = withOneMode(scope.chosen ?? {}, given);
    const { provider } = changes;
    const { model: _model, baseURL: _baseURL, provider: before, ...portable } = scope.chosen ?? {};
    if (!provider || provider === before) return { ...scope.chosen, ...changes };
    const { settings, sources } = this.resolve({ ...scope, chosen: portable });
    const { server, model = server && NO_MODEL } = profileOf(provider, settings);
    const isUsual = provider === settings.provider;
    if (isUsual && !before) return { ...scope.chosen, ...changes };
    // The model in a config file is meant for the usual provider. HEARTH_MODEL may have been set for this one.
    const isOverruled = !isUsual && sources.model && (before || sources.model !== "$HEARTH_MODEL");
    return { ...portable, ...(isOverruled && model && { model }), ...changes };
  }

  /** `key` may be a path, such as `providers.groq.model`. */
  set(key: string, value: unknown): void {
    const path = hostPathOf(key) ?? (/^(providers|agentModels)\./.test(key) ? key.split(".") : [key]);
    const file = readConfigFile(this.path);
    const isPresent = path.reduce<unknown>((inner, step) => Object(inner)[step], file) !== undefined;
    if (!KEYS.includes(path[0] ?? key) && !(value === undefined && isPresent)) {
      const [first = key] = key.split(".");
      const why = COMMAND_KEYS.includes(first)
        ? `\`hearth config set\` does not take ${first}. Edit it in ${this.path}, or in a project's .hearth.json.`
        : `There is no setting ${key}. The settings are: ${KEYS.join(", ")}.`;
      throw new HearthError("InvalidParams", why);
    }
    if (value === undefined && !isPresent) return;
    const [setting, host = "", field] = path;
    if (setting === "forges" && field) {
      const forge = { ...Object(file.forges)[host], [field]: value };
      if (forge.kind === undefined && ForgeHost.safeParse(host).success) {
        const wayOut = `hearth config set forges.${host}.kind github, or gitlab or gitea`;
        throw new HearthError("BadConfig", `The forge ${host} needs a kind: ${wayOut}.`);
      }
      validate("The new value", { forges: { [host]: forge } });
    } else if (value !== undefined) {
      const { provider } = validate(
        "The new value",
        path.reduceRight((inner, step) => ({ [step]: inner }), value),
      );
      if (provider) profileOf(provider, { providers: Object(file.providers) });
    }
    writeConfigValue(this.path, path, value);
  }
}

/** `mode` and `autoApprove` are two ways to one choice, so the one that is given outweighs the other's old value. */
function withOneMode(chosen: SessionSettings, changes: SessionSettings): SessionSettings {
  if (changes.mode && chosen.autoApprove) return { autoApprove: false, ...changes };
  return changes.autoApprove === false && chosen.mode === "yolo" ? { mode: "ask", ...changes } : changes;
}

/** A schema looks at all of its keys, so there is one for each set of keys that has been given. */
const schemas = new Map<string, z.ZodType<Partial<Settings>>>();

function validate(source: string, values: unknown): Partial<Settings> {
  const keys = KEYS.filter((key) => key in Object(values));
  const schema =
    schemas.get(keys.join()) ??
    SomeSettings.pick(Object.fromEntries(keys.map((key) => [key, true])) as { model: true });
  schemas.set(keys.join(), schema);
  const parsed = schema.safeParse(values);
  if (!parsed.success) throw new HearthError("BadConfig", `${source} is wrong at ${explainIssues(parsed.error)}`);
  return parsed.data;
}
