import { literalGlob, realPathOf, slashed } from "../../tools/folder.ts";
import { globMatcher } from "../../tools/search/glob-matcher.ts";

let last: { key: string; isDenied: (real: string) => boolean } | undefined;

/**
 * Whether the user's `denyPaths` cover a real path. A pattern matches at any depth unless it starts with `/`, `~` or
 * `$HEARTH_HOME`, covers all that lies below what it names, and with `!` in front makes an exception.
 */
export function denyList(
  patterns: string[],
  userHome: string | undefined,
  hearthHome: string,
): (real: string) => boolean {
  const key = JSON.stringify([patterns, userHome, hearthHome]);
  if (last?.key === key) return last.isDenied;

  const literal = (folder: string): string => literalGlob(realPathOf(folder));
  const anchored = (pattern: string): string[] => {
    const whole = pattern
      .replace(/\/$/, "")
      .replace(/^(?![/~$]|\w:)/, "**/")
      .replace(/^~(?=\/)/, (tilde) => (userHome ? literal(userHome) : tilde))
      .replace(/^\$HEARTH_HOME/, () => literal(hearthHome));
    return [whole, `${whole}/**`];
  };
  const denied = patterns.filter((pattern) => !pattern.startsWith("!")).flatMap(anchored);
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).flatMap((pattern) => anchored(pattern.slice(1)));
  // Case is ignored because macOS and Windows ignore it.
  const matches = globMatcher(denied, { nocase: true });
  const isExcepted = globMatcher(ignore, { nocase: true });
  last = { key, isDenied: (real) => matches(slashed(real)) && !isExcepted(slashed(real)) };
  return last.isDenied;
}
