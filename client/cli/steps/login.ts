import { INFERRED } from "../../../protocol/settings/choices.ts";
import { EXIT } from "../../args/command.ts";
import { printableLine } from "../../display/printable.ts";
import type { Hearth } from "../../sdk/index.ts";
import { note, warn } from "../io/output.ts";
import { readStdin } from "../io/stdin.ts";

const ON_STDERR = { output: process.stderr };
const interrupted = (): never => process.exit(EXIT.interrupted);

/**
 * Takes a key from the terminal, unseen, or from stdin, and has the daemon check and save it. If no provider is named,
 * a person at the terminal may pick one, which then becomes the usual one.
 */
export async function login(hearth: Hearth, named?: string): Promise<void> {
  const { providers } = await hearth.call("providers/list", {});
  const names = providers.map(({ name }) => name);
  const provider = named ?? (await chosenProvider(hearth));
  if (!names.includes(provider)) {
    const { forges = {} } = (await hearth.call("config/get", {})).settings;
    if (/[.:]/.test(provider) || Object.hasOwn(forges, provider)) return saveToken(hearth, provider);
    throw new Error(`There is no provider ${provider}. Choose one of ${names.join(", ")}, or give a forge's host.`);
  }
  if (!process.stdin.isTTY) return saveKey(hearth, provider, await readStdin());

  if (!named) note(`To use another provider than ${provider}, just press Enter.`);
  const key = await askForKey(provider);
  if (named || key.trim()) return saveKey(hearth, provider, key);

  const { default: select } = await import("@inquirer/select");
  const choices = providers.map((value) => ({ value, name: value.name }));
  const picked = await select({ message: "Provider:", choices, pageSize: 12 }, ON_STDERR).catch(interrupted);
  if (picked.keyVariable) await saveKey(hearth, picked.name, await askForKey(picked.name));
  await hearth.call("config/set", { key: "provider", value: picked.name });
  note(`New sessions will use ${picked.name}.`);
}

/** A provider that merely follows from the keys at hand does not count: the new key is likely another's. */
async function chosenProvider(hearth: Hearth): Promise<string> {
  const { settings, sources } = await hearth.call("config/get", {});
  return sources.provider?.startsWith(INFERRED) ? "anthropic" : settings.provider;
}

async function saveKey(hearth: Hearth, provider: string, typed: string): Promise<void> {
  const apiKey = typed.trim();
  if (!apiKey) throw new Error("No key was given. Type it at the prompt, or pipe it in: hearth login < key.txt");
  const { path, warnings } = await hearth.call("auth/login", { apiKey, provider });
  for (const warning of warnings) warn(warning);
  note(`Saved the key for ${provider} in ${path}.`);
}

async function saveToken(hearth: Hearth, host: string): Promise<void> {
  const token = (await (process.stdin.isTTY ? askUnseen(`Token for ${host}:`) : readStdin())).trim();
  if (!token)
    throw new Error(`No token was given. Type it at the prompt, or pipe it in: hearth login ${host} < token.txt`);
  const { path, login, warnings } = await hearth.call("auth/forge", { host, token });
  for (const warning of warnings) warn(warning);
  note(`Saved the token for ${host}${login ? `, which is ${printableLine(login)}'s,` : ""} in ${path}.`);
}

async function askUnseen(message: string): Promise<string> {
  const { default: password } = await import("@inquirer/password");
  return password({ message }, ON_STDERR).catch(interrupted);
}

async function askForKey(provider: string): Promise<string> {
  const where = provider === "anthropic" ? " Create one at https://platform.claude.com/settings/keys" : "";
  note(`Paste your key here. It will not be shown.${where}`);
  return askUnseen(`${provider} API key:`);
}
