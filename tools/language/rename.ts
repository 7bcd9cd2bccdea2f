import { fileURLToPath } from "node:url";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { plural } from "../../protocol/text.ts";
import { realPathOf } from "../folder.ts";
import { type Plan, type ToolContext, ToolError } from "../tool.ts";
import { consult } from "./consult.ts";
import type { LanguageHost } from "./host.ts";
import type { LanguageServer } from "./language-server.ts";
import { showSpot, within } from "./listing.ts";
import { requireServer } from "./servers.ts";
import type { Source } from "./source.ts";
import { askAt, findTarget, openMentions, readTarget } from "./target.ts";

type Edits = Map<string, TextEdit[]>;

/** The server only proposes edits. The edits become one change set, against the very bytes that the server saw. */
export async function planRename(target: string, to: string, context: ToolContext<LanguageHost>): Promise<Plan> {
  const { folder, files } = context;
  const staged = new Map(files.changes().map(({ place, after }) => [place.real, after]));
  const found = await findTarget(readTarget(target, context), context, staged);
  if (found.name === to) throw new ToolError(`It is already named ${to}.`);

  const propose = async (server: LanguageServer) => {
    const notes = await openMentions(found, server, context);
    const ask = async (): Promise<Edits> => editsIn(await askAt(server, "rename", found, { newName: to }));
    let edits = await ask();
    const unopened = [...edits.keys()].filter((real) => !server.files.has(real) && folder.admits(real));
    for (const real of unopened) await server.open(real);
    if (unopened.length > 0) edits = await ask();
    return {
      edits,
      notes,
      sources: new Map<string, Source>([...server.files].map(([real, { source }]) => [real, source])),
    };
  };
  const spec = requireServer(folder.placeOf(found.real), context.project());
  const { edits, notes, sources } = await consult(spec, context, propose, { staged });
  if (edits.size === 0) throw new ToolError(`${spec.name} cannot rename ${found.name} at ${showSpot(found, folder)}.`);

  const changes = [...edits]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([real, own]) => {
      const place = folder.locate(real);
      const source = sources.get(real);
      if (!source || !files.read(place)?.equals(source.bytes)) {
        throw new ToolError(`Nothing was renamed: ${place.shown} changed meanwhile, or may not be read.`);
      }
      return { place, before: source.bytes, after: source.edited(own) };
    });
  const lines = changes.map(({ place }) => `${place.shown}: ${edits.get(place.real)?.length}`);
  const counts = { replacements: [...edits.values()].flat().length, files: changes.length };
  const outcome = `${plural(counts.replacements, "place")} in ${plural(changes.length, "file")}`;
  const text = [`Renamed ${found.name} to ${to}: ${outcome}.`, ...within(lines, context.budget), ...notes].join("\n");
  return { summary: `rename ${found.name} to ${to}`, changes, execute: () => ({ text, outcome, details: { counts } }) };
}

function editsIn(edit: WorkspaceEdit | null): Edits {
  const perFile =
    edit?.documentChanges?.map((change): [string, TextEdit[]] => {
      if (!("edits" in change))
        throw new ToolError("this rename would move or delete files, which Hearth leaves to you");
      return [change.textDocument.uri, change.edits as TextEdit[]];
    }) ?? Object.entries(edit?.changes ?? {});
  const edits: Edits = new Map();
  for (const [uri, own] of perFile.filter(([, own]) => own.length > 0)) {
    const real = realPathOf(fileURLToPath(uri));
    // A file that the server knows under two names is edited once.
    const all = [...(edits.get(real) ?? []), ...own];
    edits.set(real, [...new Map(all.map((each) => [JSON.stringify([each.range, each.newText]), each])).values()]);
  }
  return edits;
}
