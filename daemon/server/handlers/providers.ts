import { HearthError, isError } from "../../../protocol/errors.ts";
import { isAnothersKey, profileOf, providerNames } from "../../config/provider-settings.ts";
import { chooseModel, requireModel } from "../../providers/choose-model.ts";
import { ModelError } from "../../providers/common/provider.ts";
import { checkKey, listModels } from "../../providers/endpoint.ts";
import type { Handlers } from "../requests/handler.ts";

export const providerHandlers = {
  "providers/list"(_params, { env }, { config }) {
    const { settings } = config.resolve({ env });
    const providers = providerNames(settings).map((name) => {
      const { keyVariable, model } = profileOf(name, settings);
      return { name, keyVariable, model };
    });
    return { providers };
  },

  async "providers/find"(_params, { env }, { config }) {
    const { findServers } = await import("../../providers/find-servers.ts");
    const servers = (await findServers(config, { env })).map((server) => ({
      ...server,
      models: server.models.map(({ name, hasTools, isRemote }) => ({ name, hasTools, isRemote })),
    }));
    return { servers };
  },

  async "models/list"({ provider }, { env }, { config }) {
    const chosen = provider ? { provider } : {};
    const { settings } = await chooseModel(config, { env }, chosen).catch((error: unknown) => {
      // The list is what mends a model that is missing or wrong.
      if (isError(error, "NoCredentials")) throw error;
      return config.resolveFor({ env }, chosen);
    });
    const models = await listModels(settings, env).catch((error: unknown) => {
      if (!(error instanceof ModelError)) throw error;
      throw new HearthError("ProviderFailed", [error.message, error.wayOut].filter(Boolean).join("\n"));
    });
    return { provider: settings.provider, model: settings.model, models };
  },

  async "auth/require"({ cwd, sessionId, settings }, { env }, { config, store }) {
    const chosen = sessionId ? store.sessions.get(sessionId).settings : undefined;
    await requireModel(config, { env, cwd, chosen }, settings);
    return {};
  },

  async "auth/login"({ apiKey, provider }, { env }, { config }) {
    const { settings, sources } = config.resolve({ env, chosen: { provider } });
    const profile = profileOf(provider, settings);
    if (isAnothersKey(apiKey, profile)) {
      throw new HearthError(
        "InvalidParams",
        `That is an Anthropic key, so it was not sent to ${provider}. Run: hearth login anthropic`,
      );
    }
    const isOverruled = sources.apiKey?.startsWith("$") && sources.apiKey !== "$ANTHROPIC_AUTH_TOKEN";
    const warnings = isOverruled ? [`${sources.apiKey} is set, and is used before the saved key.`] : [];
    try {
      await checkKey({ ...settings, apiKey, model: profile.model ?? settings.model }, env);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (error.kind === "auth") throw new HearthError("ProviderFailed", `The key was not saved. ${error.message}`);
      warnings.push(`The key could not be checked. ${error.message}`);
    }
    const isTopLevel = provider === "anthropic" && !settings.providers.anthropic?.apiKey;
    config.set(isTopLevel ? "apiKey" : `providers.${provider}.apiKey`, apiKey);
    return { path: config.path, warnings };
  },

  async "auth/forge"({ host, token }, { env, toolSignal }, { config }) {
    const { logIn } = await import("../../workspaces/forge-login.ts");
    return logIn(config, { host: host.toLowerCase(), token }, env, toolSignal);
  },
} satisfies Partial<Handlers>;
