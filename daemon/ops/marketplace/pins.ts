import * as z from "zod";
import { messageOf } from "../../../protocol/errors.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { columns, oneLine } from "../../../protocol/text.ts";
import { linesWithin } from "../../../tools/budget.ts";
import type { Place } from "../../../tools/folder.ts";
import { openRepository } from "../../../tools/forge/repository/repository.ts";
import { decodeText } from "../../../tools/text/encoding.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../../../tools/tool.ts";
import type { OpHost } from "../built-in/op.ts";

const MOST_ASKED = 100;
const STATES = ["behind", "differs", "could not tell", "ahead", "current", "not pinned"] as const;
type Standing = [state: (typeof STATES)[number], why: string];

const text = z.string().optional();
const Source = z.object({ source: z.string(), repo: text, url: text, path: text, ref: text, sha: text, version: text });
const Plugin = z.object({ name: z.string(), version: text, source: z.union([z.string(), Source]) });
const Marketplace = z.object({ plugins: z.array(Plugin) });
type Plugin = z.infer<typeof Plugin>;

/** Fails if any plugin is behind. */
export async function reportPins(place: Place, context: ToolContext<OpHost>): Promise<ToolOutput> {
  const rows: [...Standing, name: string][] = [];
  let asked = 0;
  const open: Open = async (repo) => {
    if (++asked > MOST_ASKED) throw new ToolError(`Only ${MOST_ASKED} plugins are looked up.`);
    return openRepository(context, repo);
  };
  for (const plugin of pluginsIn(place, context)) {
    context.signal.throwIfAborted();
    const standing = await standingOf(plugin, open).catch((error): Standing => ["could not tell", messageOf(error)]);
    rows.push([...standing, plugin.name]);
  }
  if (rows.length === 0) return { text: `${place.shown} lists no plugin.`, outcome: "none" };
  const groups = STATES.map((state) => rows.filter(([each]) => each === state)).filter((group) => group.length > 0);
  const outcome = groups.map((group) => `${group.length} ${group[0]?.[0]}`).join(", ");
  const table = columns(groups.flat().map(([state, why, name]) => [oneLine(name, 60), state, oneLine(why, 200)]));
  const lines = linesWithin(table.split("\n"), context.budget);
  if (lines.length < rows.length) lines.push(`[${rows.length - lines.length} more. Raise the budget for them.]`);
  return { text: [outcome, ...lines].join("\n"), outcome, ok: rows.every(([state]) => state !== "behind") };
}

function pluginsIn(place: Place, { files }: ToolContext): Plugin[] {
  const bytes = files.read(place);
  if (!bytes) throw new ToolError(`${place.shown} does not exist. Name a marketplace.json: plugin-marketplace:PATH`);
  try {
    return Marketplace.parse(JSON.parse(decodeText(bytes))).plugins;
  } catch (error) {
    const why = error instanceof z.ZodError ? explainIssues(error) : messageOf(error);
    throw new ToolError(`${place.shown} is no marketplace of Claude Code's: ${why}`);
  }
}

type Open = (repo?: string) => ReturnType<typeof openRepository>;

async function standingOf(plugin: Plugin, open: Open): Promise<Standing> {
  const source: z.infer<typeof Source> =
    typeof plugin.source === "string" ? { source: "local", path: plugin.source } : plugin.source;
  const { ref, sha, path = "." } = source;
  const version = ref && versionIn(ref) ? ref : (source.version ?? plugin.version);
  if (!version && !sha) return ["not pinned", ref ? `it follows ${ref}` : ""];

  const { forge } = await open(repositoryOf(source));
  const release = await forge.latestRelease();
  if (!release) return ["could not tell", "its repository has no release"];
  const { tag } = release;
  const seriesOf = (name: string): string => name.replace(/v?\d+\.\d.*/, "");
  const isOwn =
    version === ref && ref ? seriesOf(ref) === seriesOf(tag) : /^\.?\/?$/.test(path) || tag.includes(plugin.name);
  const commit = sha && (await forge.commitOf(tag));
  if (sha && commit?.startsWith(sha.toLowerCase())) return ["current", `${sha.slice(0, 12)} is ${tag}`];
  if (!isOwn) return ["could not tell", `the latest release, ${tag}, may be of another part of its repository`];

  const order = version ? compare(version, tag) : undefined;
  if (order) return [order < 0 ? "behind" : "ahead", `it pins ${version}, and the latest release is ${tag}`];
  if (sha)
    return [
      "differs",
      `it pins ${sha.slice(0, 12)}, and ${tag} is ${commit?.slice(0, 12)}, which may be older or newer`,
    ];
  return order === 0 ? ["current", tag] : ["could not tell", `${version} and ${tag} cannot be put in order`];
}

/** Nothing for the project's own. A catalogue may be anybody's, so it cannot name a folder on this machine. */
function repositoryOf({ source, repo, url }: z.infer<typeof Source>): string | undefined {
  if (source === "local") return undefined;
  const named = repo ?? url ?? "";
  if (["github", "url", "git-subdir"].includes(source)) {
    if (/^\w[\w.-]*\/[\w.-]+$/.test(named)) return `https://github.com/${named}`;
    if (/^(?:https?:\/\/|ssh:\/\/|git@)/.test(named)) return named;
  }
  throw new ToolError(`its source (${source}) is on no forge`);
}

function versionIn(name: string): { numbers: number[]; suffix?: string } | undefined {
  const [, numbers, suffix] = /(?:^|[v/@_-])(\d+(?:\.\d+)+)(-[\w.-]+)?(?:\+[\w.-]+)?$/.exec(name) ?? [];
  return numbers ? { numbers: numbers.split(".").map(Number), suffix } : undefined;
}

function compare(pinned: string, latest: string): number | undefined {
  const [left, right] = [versionIn(pinned), versionIn(latest)];
  if (!left || !right) return undefined;
  for (let at = 0; at < Math.max(left.numbers.length, right.numbers.length); at++) {
    const difference = (left.numbers[at] ?? 0) - (right.numbers[at] ?? 0);
    if (difference !== 0) return difference;
  }
  if (left.suffix === right.suffix) return 0;
  return right.suffix ? undefined : -1;
}
