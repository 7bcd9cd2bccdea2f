import { claudeCode } from "../claude-code/format.ts";
import { codex } from "../codex/format.ts";

export const FOREIGN_FORMATS = { "claude-code": claudeCode, codex };
