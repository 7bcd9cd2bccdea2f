import { acceptSyntax } from "../checks/accept-syntax.ts";
import { format, formatStaged } from "../checks/format.ts";
import { validate, validateStaged } from "../checks/validate.ts";
import { map } from "../code/map.ts";
import { append } from "../edit/append.ts";
import { editFile } from "../edit/edit-file.ts";
import { replace } from "../edit/replace.ts";
import { replaceLines } from "../edit/replace-lines.ts";
import { writeFile } from "../edit/write-file.ts";
import { head } from "../files/head.ts";
import { listDir } from "../files/list-dir.ts";
import { readFile } from "../files/read-file.ts";
import { tail } from "../files/tail.ts";
import { gitCommit } from "../git/commit.ts";
import { git } from "../git/git.ts";
import { gitPush } from "../git/push.ts";
import { gitResolve } from "../git/resolve.ts";
import { code, rename } from "../language/tools.ts";
import { mcp } from "../mcp/mcp.ts";
import { applyPatch } from "../patch/apply-patch.ts";
import type { WorkspaceHost } from "../runner/host.ts";
import { glob } from "../search/glob.ts";
import { grep } from "../search/grep.ts";
import { subtree } from "../search/subtree.ts";
import { tree } from "../search/tree.ts";
import { bash } from "../shell/bash.ts";
import type { Tool } from "../tool.ts";
import { readDocs } from "../web/read-docs.ts";

export const WORKSPACE_TOOLS: Tool<WorkspaceHost>[] = [
  readFile,
  listDir,
  glob,
  grep,
  map,
  code,
  head,
  tail,
  tree,
  subtree,
  editFile,
  writeFile,
  applyPatch,
  replace,
  replaceLines,
  append,
  rename,
  bash,
  git,
  gitResolve,
  gitCommit,
  gitPush,
  readDocs,
  mcp,
  acceptSyntax,
  validate,
  validateStaged,
  format,
  formatStaged,
];
