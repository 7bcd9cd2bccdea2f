import type { JsonObject } from "../../protocol/content/content.ts";
import { readFlags, type StandIn, withCountFlag } from "./stand-in.ts";

export function git([subcommand, ...args]: string[]): StandIn[] | undefined {
  const input = inputOf(subcommand, args);
  return input && [{ tool: `git_${subcommand}`, path: ".", needs: "repository", input }];
}

function inputOf(subcommand: string | undefined, args: string[]): JsonObject | undefined {
  switch (subcommand) {
    case "status":
      return readFlags(args, "s,short b,branch").words.length === 0 ? {} : undefined;
    case "log": {
      const { words, has, count } = readFlags(withCountFlag(args), "oneline n,max-count=");
      const limit = count("max-count");
      // Whoever asks for a few commits in full wants their messages, and the op gives only subjects.
      return words.length === 0 && (has("oneline") || !limit) ? { limit } : undefined;
    }
    case "diff":
      // A bare `git diff` compares with the index, which the op cannot.
      if (args.join(" ") === "HEAD") return {};
      return ["--staged", "--cached"].includes(args.join(" ")) ? { rev: "staged" } : undefined;
    default:
      return undefined;
  }
}
