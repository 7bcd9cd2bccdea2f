import type { Env } from "../../../protocol/environment.ts";

type Setting = [key: string | undefined, value: string | undefined];

/** Git quotes as a shell does, and leaves the quotes for each `'` and `!`. */
const QUOTED = String.raw`(?:'[^']*'(?:\\['!])?)+`;
const PARAMETER = new RegExp(`(${QUOTED})(?:=(${QUOTED})?)?`, "g");

/**
 * The values of `safe.directory` that an environment gives git, in the order in which git reads them. The other
 * settings in those variables are left out, since some name a program to run.
 */
export function safeDirectories(env: Env): string[] {
  const count = Math.min(Number(env.GIT_CONFIG_COUNT) || 0, Object.keys(env).length);
  const numbered = Array.from(
    { length: count },
    (_, n): Setting => [env[`GIT_CONFIG_KEY_${n}`], env[`GIT_CONFIG_VALUE_${n}`]],
  );
  const listed = [...(env.GIT_CONFIG_PARAMETERS ?? "").matchAll(PARAMETER)].map(([, first = "", second]): Setting => {
    // Before git 2.31, the key and the value share one pair of quotes.
    const [key, ...rest] = unquoted(first).split("=");
    return [key, second ? unquoted(second) : rest.join("=")];
  });
  return [...numbered, ...listed].flatMap(([key, value = ""]) =>
    key?.toLowerCase() === "safe.directory" ? value : [],
  );
}

function unquoted(text: string): string {
  return text.replace(/'([^']*)'|\\(.)/g, "$1$2");
}
