import type { JsonObject } from "../../protocol/content/content.ts";
import { readFlags, type StandIn, type Translation } from "./stand-in.ts";

/** The op for a subcommand's arguments. It throws, or gives nothing, where they ask for more. */
type Reading = (args: string[]) => [tool: string, input: JsonObject] | undefined;

function bare(tool: string): Reading {
  return (args) => (args.length === 0 ? [tool, {}] : undefined);
}

/** The one word of a command that takes a number. A branch or a URL in its place throws. */
function numberIn(args: string[], flags: string): string | undefined {
  const [word, another] = readFlags(args, flags).words;
  if (another !== undefined || (word !== undefined && !/^[1-9]\d{0,14}$/.test(word)))
    throw new Error("It is no number.");
  return word;
}

function pull(flags: string): Reading {
  return (args) => {
    const number = numberIn(args, flags);
    return ["pr", { number: number && Number(number) }];
  };
}

const issue: Reading = (args) => {
  const number = numberIn(args, "c,comments");
  return number ? ["issue", { number: Number(number) }] : undefined;
};

const issues: Reading = (args) => {
  const { words, value } = readFlags(args, "l,label=");
  // A comma joins several labels.
  return words.length === 0 && !value("label")?.includes(",") ? ["issues", { label: value("label") }] : undefined;
};

/** `--log` is not among its flags, since the op gives only the step that failed. */
const run: Reading = (args) => {
  const flags = "log-failed j,job=";
  const [id, job] = [numberIn(args, flags), readFlags(args, flags).value("job")];
  if (job) return /^\d+$/.test(job) ? ["ci_job", { id: job }] : undefined;
  return id ? ["ci", { run: id }] : undefined;
};

const status: Reading = (args) => {
  const { words, value } = readFlags(args, "b,branch= c,compact");
  return words.length === 0 ? ["ci", { ref: value("branch") }] : undefined;
};

const trace: Reading = (args) => {
  const id = numberIn(args, "");
  return id ? ["ci_job", { id }] : undefined;
};

function program(needs: StandIn["needs"], own: Record<string, Reading>): Translation {
  const readings = new Map(
    Object.entries({ "issue view": issue, "issue list": issues, "label list": bare("labels"), ...own }),
  );
  return ([noun, verb, ...args]) => {
    const at = args.findIndex((arg) => arg === "-R" || arg === "--repo");
    const named = at === -1 ? undefined : (args.splice(at, 2)[1] ?? "");
    // For glab, the host of a short name depends on its own settings.
    const repo = needs === "github" ? named?.replace(/^[\w-]+\/[\w.-]+$/, "https://github.com/$&") : named;
    if (repo !== undefined && !/^https?:\/\//.test(repo)) return undefined;
    const [tool, input] = readings.get(`${noun} ${verb}`)?.(args) ?? [];
    return tool ? [{ tool, path: ".", needs, input: { ...input, repo } }] : undefined;
  };
}

export const gh = program("github", {
  "pr view": pull(""),
  "pr checks": pull(""),
  "pr list": bare("prs"),
  "run view": run,
});
export const glab = program("gitlab", {
  "mr view": pull(""),
  "mr list": bare("prs"),
  "ci status": status,
  "ci trace": trace,
});
