import { nameOnGitLine, nameOnLine, plainName, unquote } from "./diff-names.ts";
import { type FilePatch, type Hunk, type PatchReader, STRAY_LINE } from "./file-patch.ts";

const GIT_HEADER =
  /^(index|(?:dis)?similarity index|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)) (.+)$/s;
const BINARY = /^(?:GIT binary patch|Binary files .* differ)$/;

/** Text around the diffs, such as a commit message, is passed over, unless it looks like part of a hunk. */
export function parseUnifiedDiff(reader: PatchReader): FilePatch[] {
  const patches: FilePatch[] = [];
  let isPreamble = true;
  while (!reader.isDone) {
    const line = reader.peek();
    if (line.startsWith("diff --git ") || startsFile(reader)) {
      patches.push(parseFile(reader));
      isPreamble = false;
      continue;
    }
    if (BINARY.test(line)) reader.refuse("binary patches are not supported. Use git apply.");
    isPreamble ||= startsSignature(reader) || /^From [0-9a-f]{40} /.test(line);
    if (line.startsWith("@@") || (!isPreamble && /^[-+ ]/.test(line))) reader.refuse(STRAY_LINE);
    reader.take();
  }
  return patches;
}

function startsFile(reader: PatchReader): boolean {
  return reader.peek().startsWith("--- ") && reader.peek(1).startsWith("+++ ");
}

/** `git format-patch` ends with these two dashes and its version. */
function startsSignature(reader: PatchReader): boolean {
  return reader.peek() === "-- " && /^\d/.test(reader.peek(1));
}

function parseFile(reader: PatchReader): FilePatch {
  const gitLine = reader.peek().startsWith("diff --git ") ? reader.take() : undefined;
  const headers = gitLine ? parseGitHeaders(reader) : new Map<string, string>();
  const names = startsFile(reader) ? [nameOnLine(reader.take()), nameOnLine(reader.take())] : undefined;
  const moved = (["rename", "copy"] as const).find((verb) => headers.has(`${verb} from`) && headers.has(`${verb} to`));
  const path = headers.get(`${moved} from`) ?? (gitLine && nameOnGitLine(gitLine)) ?? plainName(names?.[0], names?.[1]);
  if (!path) reader.refuse("the header before it names no file.");

  const hunks: Hunk[] = [];
  while (reader.peek().startsWith("@@")) hunks.push(parseHunk(reader, gitLine !== undefined));
  const mode = headers.get("new mode") ?? headers.get("new file mode");
  const isNew = headers.has("new file mode") || (names && !names[0]);
  const isDeleted = headers.has("deleted file mode") || (names && !names[1]);
  return {
    action: moved ?? (isNew ? "add" : isDeleted ? "delete" : "update"),
    path,
    to: headers.get(`${moved} to`),
    executable: mode === undefined ? undefined : mode === "100755",
    hunks,
  };
}

function parseGitHeaders(reader: PatchReader): Map<string, string> {
  const headers = new Map<string, string>();
  for (; ; reader.take()) {
    const [, name, value] = GIT_HEADER.exec(reader.peek()) ?? [];
    if (!name || !value) return headers;
    const mode = name === "index" ? value.split(" ")[1] : name.endsWith("mode") ? value : undefined;
    if (mode && !/^100(?:644|755)$/.test(mode)) {
      reader.refuse("only ordinary files can be patched, not symlinks or submodules. Use git apply.");
    }
    headers.set(name, unquote(value));
  }
}

/** A hunk ends where its lines do. Its counts only tell a changed `-- x` and `++ y` in git's diffs from a header. */
function parseHunk(reader: PatchReader, isGit: boolean): Hunk {
  const [, start, count = "1"] = /^@@ -(\d+)(?:,(\d+))? /.exec(reader.take()) ?? [];
  let [counted, old] = [0, 0];
  const lines = reader.takeBody((taken) => {
    for (; counted < taken.length; counted++) if (taken[counted]?.sign !== "+") old++;
    if (startsSignature(reader)) return false;
    if (!startsFile(reader) || !reader.peek(2).startsWith("@@")) return true;
    return isGit && old + 1 === Number(count);
  });
  if (lines.length === 0) reader.refuse(STRAY_LINE);
  if (start === undefined) return { lines };
  const isInsertion = count === "0" && lines.every(({ sign }) => sign === "+");
  return { lines, stated: Math.max(0, Number(start) - (isInsertion ? 0 : 1)) };
}
