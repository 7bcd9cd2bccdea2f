import { LRUCache } from "lru-cache";
import picomatch from "picomatch/posix.js";
import { messageOf } from "../../protocol/errors.ts";
import { withinTimeLimit } from "../../protocol/json/time-limit.ts";
import { oneLine } from "../../protocol/text.ts";
import { ToolError } from "../tool.ts";
import { linearMatcher } from "./linear-match.ts";

const LONGEST_GLOB = 4096;
/** With one star and no choices, JavaScript's own engine has next to nothing to try twice, and is ready sooner. */
const PLAIN = /^(?:\*\*\/)?[^*?+|(){}[\]\\]*(?:\*[^*?+|(){}[\]\\]*)?(?:\/\*\*)?$/;
/** Two such choices add at most 64 ways to try. The default `denyPaths` have no more, and every start reads them. */
const FEW_WORDS = /\{(?![^}]*\.\.)[\w.]*(?:,[\w.]*){1,7}\}/;
/** A path that stands for itself has most of its characters escaped. */
const ESCAPED = /\\[^\w\\]/g;

type Matcher = (path: string) => boolean;

/** Rules are read afresh for each call, and their globs are nearly always the same. Only plain ones stay small. */
const plainMatchers = new LRUCache<string, Matcher>({ max: 500 });

/**
 * Whether any of the globs matches a path with forward slashes. picomatch gives them their meaning, dot files included.
 */
export function globMatcher(globs: string[], { nocase = false } = {}): Matcher {
  const matchers = globs.map((glob) => {
    try {
      return compile(glob, nocase);
    } catch (error) {
      throw new ToolError(`The glob ${oneLine(glob, 80)} cannot be used: it ${messageOf(error)}. Write a simpler one.`);
    }
  });
  return (path) => path !== "" && (globs.includes(path) || matchers.some((matches) => matches(path)));
}

function compile(glob: string, nocase: boolean): Matcher {
  const key = `${nocase} ${glob}`;
  const known = plainMatchers.get(key);
  if (known) return known;
  if (glob === "") throw new Error("is empty");
  if (glob.length > LONGEST_GLOB) throw new Error("is over 4,096 characters");
  const translate = (): RegExp => picomatch.makeRe(glob, { dot: true, nocase });
  const isPlain = PLAIN.test(glob.replace(ESCAPED, "x").replace(FEW_WORDS, "x").replace(FEW_WORDS, "x"));
  const regex = isPlain ? translate() : withinTimeLimit(translate);
  if (!regex) throw new Error("takes too long to read");
  if (!isPlain) return linearMatcher(regex);
  const matcher: Matcher = (path) => regex.test(path);
  plainMatchers.set(key, matcher);
  return matcher;
}
