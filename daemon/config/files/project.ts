import { dirname, join } from "node:path";
import { isPresent } from "../../../tools/sandbox/placeholders.ts";
import { perMoment } from "./moment.ts";

export const PROJECT_FILE = ".hearth.json";

/** The folders whose project files apply to `cwd`, nearest first: up to the repository's root, if it is in one. */
export const projectFolders = perMoment((cwd): readonly string[] => {
  const folders = [cwd];
  for (let folder = cwd; !isPresent(join(folder, ".git")); folders.push(folder)) {
    if (dirname(folder) === folder) return [cwd];
    folder = dirname(folder);
  }
  return folders;
});

export function isInRepository(folder: string): boolean {
  return isPresent(join(projectFolders(folder).at(-1) ?? folder, ".git"));
}

export function findProjectFile(cwd: string): string | undefined {
  return projectFolders(cwd)
    .map((folder) => join(folder, PROJECT_FILE))
    .find((path) => isPresent(path));
}
