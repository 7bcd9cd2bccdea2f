import { homedir } from "node:os";
import { join } from "node:path";
import { oneLine } from "../../../protocol/text.ts";
import type { Environment, ForeignFormat } from "../common/conversation.ts";
import { listFolder } from "../common/list-folder.ts";
import { isObject } from "../common/log-lines.ts";
import { read } from "./read.ts";
import { write } from "./write.ts";

export const claudeCode: ForeignFormat = {
  name: "claude-code",
  recognise: (records) =>
    records.some(
      ({ type, message, sessionId, leafUuid, snapshot }) =>
        ((type === "user" || type === "assistant") && isObject(message) && "content" in message) ||
        (type === "queue-operation" && sessionId !== undefined) ||
        (type === "summary" && leafUuid !== undefined) ||
        (type === "file-history-snapshot" && snapshot !== undefined),
    ),
  read,
  write,
  async findLogs(env) {
    const projects = await listFolder(projectsFolder(env));
    const paths = await Promise.all(projects.map((project) => listFolder(project)));
    return paths.flat().filter((path) => path.endsWith(".jsonl") && !/\/agent-[^/]*$/.test(path));
  },
  placeOf: ({ cwd = "", sourceId }, env) =>
    join(projectsFolder(env), cwd.replace(/[^A-Za-z0-9]/g, "-"), `${sourceId}.jsonl`),
  subAgentPath: (leadPath, { sourceId }) =>
    /[^/]\.jsonl$/.test(leadPath)
      ? join(leadPath.replace(/\.jsonl$/, ""), "subagents", `agent-${sourceId}.jsonl`)
      : undefined,
  subAgentNote(path, { parentId, depth, tasks }) {
    const { agent, prompt = "", callId } = tasks[0] ?? {};
    // Claude Code's own fields have room for one call, and for no parent but the lead.
    const hearth = {
      parentId: depth > 1 ? parentId : undefined,
      tasks: tasks.map(({ callId, prompt }) => ({ callId, prompt })),
    };
    const meta = { agentType: agent, description: oneLine(prompt, 80), toolUseId: callId, hearth };
    return { path: path.replace(/\.jsonl$/, ".meta.json"), text: JSON.stringify(meta) };
  },
};

function projectsFolder(env: Environment): string {
  return join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude"), "projects");
}
