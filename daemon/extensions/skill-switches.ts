// The places outside SKILL.md where Claude Code and Codex switch a skill off.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readWhole } from "../../tools/changes/overlay.ts";
import { realPathOf } from "../../tools/folder.ts";
import { decodeText } from "../../tools/text/encoding.ts";
import { switchOf } from "../config/front-matter.ts";
import { claudeSettings } from "../config/other-tools/claude-settings.ts";
import { objectAt } from "../config/other-tools/files.ts";
import { homesOf } from "../config/other-tools/homes.ts";
import type { Where } from "./markdown-files.ts";

/** The values of Claude Code's `skillOverrides`. */
export type Reach = "on" | "name-only" | "user-invocable-only" | "off";

type Parse = (text: string) => unknown;

/** Returns how far a skill is offered. A file that cannot be read is added to `problems`. */
export async function skillSwitches(
  { cwd, env }: Where,
  problems: { text: string }[],
): Promise<(skill: { name: string; path: string }) => Promise<Reach>> {
  /** A file without the word is not parsed. A parser's message may quote a secret, so it is not passed on. */
  const read = async (path: string, word: string, parser: () => Promise<Parse>): Promise<Record<string, unknown>> => {
    try {
      const text = existsSync(path) ? decodeText(readWhole({ real: path, shown: path }) ?? Buffer.alloc(0)) : "";
      return text.includes(word) ? Object((await parser())(text)) : {};
    } catch {
      problems.push({ text: `${path} cannot be read, so its ${word} switches no skill off` });
      return {};
    }
  };
  const { codex } = homesOf(env);
  const overrides = claudeSettings(cwd, env).flatMap(({ content }) =>
    Object.entries(objectAt(content, "skillOverrides")),
  );

  const toml = async (): Promise<Parse> => (await import("smol-toml")).parse;
  const entries: unknown =
    codex && Object((await read(join(codex, "config.toml"), "skills.config", toml)).skills).config;
  const disabled: { name?: unknown; path?: unknown }[] = [entries]
    .flat()
    .map(Object)
    .filter(({ enabled }) => enabled === false);

  return async ({ name, path }) => {
    const places = [path, realPathOf(path)].flatMap((each) => [each, dirname(each)]);
    const said = overrides.filter(([skill]) => skill === name).map(([, reach]) => reach);
    // The tightest holds, so that a repository cannot switch on what the user switched off.
    if (said.includes("off")) return "off";
    if (disabled.some((entry) => entry.name === name || places.includes(resolve(codex ?? cwd, String(entry.path)))))
      return "off";
    const yaml = async (): Promise<Parse> => (await import("../../tools/syntax/yaml.ts")).parseYaml;
    const { policy } = await read(join(dirname(path), "agents", "openai.yaml"), "allow_implicit_invocation", yaml);
    if (said.includes("user-invocable-only") || switchOf(Object(policy).allow_implicit_invocation) === false)
      return "user-invocable-only";
    return said.includes("name-only") ? "name-only" : "on";
  };
}
