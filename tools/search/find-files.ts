import type { ToolHost } from "../tool.ts";
import { listFiles } from "./list-files.ts";

/** For completion: the files whose path holds the query's characters in order, the closest and shortest first. */
export async function findFiles(query: string, limit: number, host: ToolHost): Promise<string[]> {
  const wanted = query.toLowerCase();
  const { paths } = await listFiles(host.folder.locate("."), host, (path) => holdsInOrder(path.toLowerCase(), wanted));
  return paths
    .map((path) => ({ path, distance: distanceOf(path.toLowerCase(), wanted) }))
    .sort((a, b) => a.distance - b.distance || a.path.length - b.path.length || Number(a.path > b.path) - 0.5)
    .slice(0, limit)
    .map(({ path }) => path);
}

function holdsInOrder(path: string, query: string): boolean {
  let at = -1;
  return [...query].every((character) => {
    at = path.indexOf(character, at + 1);
    return at !== -1;
  });
}

function distanceOf(path: string, query: string): number {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return [path.startsWith(query), name.startsWith(query), path.includes(query), true].indexOf(true);
}
