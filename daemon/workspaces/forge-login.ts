import type { Env } from "../../protocol/environment.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { ForgeError } from "../../tools/forge/api/forge-error.ts";
import { accountOf, tokenInVariable } from "../../tools/forge/repository/account.ts";
import { connect } from "../../tools/forge/repository/repository.ts";
import type { Config } from "../config/config.ts";
import { fetchFor } from "../providers/common/http.ts";

export async function logIn(
  config: Config,
  { host, token }: ValidParams<"auth/forge">,
  env: Env,
  signal: AbortSignal,
): Promise<Result<"auth/forge">> {
  const { settings } = config.resolve({ env });
  const account = accountOf(host, settings);
  if (!account) {
    const example = `hearth config set forges.${host} '{"kind": "gitea"}'`;
    throw new HearthError("NotFound", `${host} is no forge that Hearth knows. Say what it is first, as in: ${example}`);
  }
  const inForce = tokenInVariable(account, env);
  const warnings = inForce ? [`${inForce.source} is set, and is used before the saved token.`] : [];
  const signed = { ...account, token: { value: token, source: "you" } };
  const { forge } = await connect(signed, "any/any", { fetch: fetchFor(env), signal });
  const login = await forge.me().catch((error: unknown) => {
    if (error instanceof ForgeError && error.failure === "token")
      throw new HearthError("ProviderFailed", `${host} does not accept that token, so it was not saved.`);
    warnings.push(`The token could not be checked. ${messageOf(error)}`);
    return undefined;
  });
  config.set(`forgeTokens.${host}`, token);
  return { path: config.path, login, warnings };
}
