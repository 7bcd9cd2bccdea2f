// Vim's restricted mode still reads and writes any file, and Neovim has none. So the editor runs in a file system that
// holds only its own program, the libraries that it links, and the files that it is given.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { oneLine } from "../../../protocol/text.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { searchPath } from "../../../tools/system-shell.ts";
import { ToolError, type ToolHost } from "../../../tools/tool.ts";

const ISOLATION = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--clearenv"];
/** 2 GiB of memory, and files of 256 MiB or so: shells count these blocks differently. */
const LIMITED = 'ulimit -v 2097152; ulimit -f 524288; exec "$@"';

export interface Cell {
  isNeovim: boolean;
  /** Starts the editor. Each of `files` in `folder` is at the cell's root, and nothing else can be written. */
  command(folder: string, files: string[], args: string[]): { program: string; args: string[] };
}

export async function openCell({ env, folder, signal }: ToolHost): Promise<Cell> {
  // A program in the project may be anybody's.
  const find = (name: string): string | undefined =>
    searchPath(env)
      .map((each) => join(each, name))
      .find((path) => existsSync(path) && !folder.placeOf(realPathOf(path)).inside);
  const [vim, bwrap, ldd] = [find("vim"), find("bwrap"), find("ldd")];
  const found = vim ?? find("nvim");
  if (!found) throw new ToolError("Neither vim nor nvim is on the PATH. Install one, or use the op edit.");
  if (process.platform !== "linux" || !bwrap || !ldd)
    throw new ToolError(
      "Only Linux with bwrap and ldd can keep Vim from other files. Install bubblewrap, or use the op edit.",
    );

  const editor = realPathOf(found);
  const run = (program: string, args: string[]) =>
    promisify(execFile)(program, args, { env: {}, signal, timeout: 10_000 });
  // ldd fails on a program that is linked statically.
  const linked = await run(ldd, [editor]).then(
    ({ stdout }) => stdout.match(/\/\S+(?= \(0x)/g) ?? [],
    () => [],
  );
  const mounts = [editor, ...linked, "/etc/ld.so.cache"].flatMap((path) => ["--ro-bind-try", path, path]);
  const walls = [...ISOLATION, "--setenv", "HOME", "/", "--dev-bind", "/dev/null", "/dev/null", ...mounts];
  const { stdout } = await run(bwrap, [...walls, editor, "--version"]).catch((error: unknown) => {
    const why = oneLine(String(Object(error).stderr), 200);
    throw new ToolError(`${found} does not start in bubblewrap (${why}), and is not run without it. Use the op edit.`);
  });
  return {
    isNeovim: stdout.startsWith("NVIM"),
    command(scratch, files, args) {
      const given = files.flatMap((name) => ["--bind", join(scratch, name), `/${name}`]);
      const cell = [bwrap, ...walls, ...given, "--remount-ro", "/", "--chdir", "/"];
      return { program: "/bin/sh", args: ["-c", LIMITED, "vim", ...cell, editor, ...args] };
    },
  };
}
