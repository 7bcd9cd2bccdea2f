import { homedir } from "node:os";
import { join } from "node:path";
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
};

function projectsFolder(env: Environment): string {
  return join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude"), "projects");
}
