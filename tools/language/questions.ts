import { statSync } from "node:fs";
import type { Hover, SymbolInformation } from "vscode-languageserver-protocol";
import { plural } from "../../protocol/text.ts";
import { filesAt } from "../checks/targets.ts";
import { type Plan, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import type { ServerSpec } from "./built-in-servers.ts";
import { consult, filesMentioning, isDenied, openAll, Skipped } from "./consult.ts";
import type { LanguageHost } from "./host.ts";
import type { LanguageServer } from "./language-server.ts";
import { inFileOrder, type Locations, listSpots, type Spot, showSpot, spotsOf, within } from "./listing.ts";
import { problemsIn } from "./problems.ts";
import { requireServer, serverOf, serversOf } from "./servers.ts";
import { askAt, definitionsOf, type Found, findTarget, openMentions, readTarget } from "./target.ts";

const MOST_DIAGNOSED = 500;

/** Paths are located at once, so that the caller's rules see them. The returned function asks the server. */
type Question = (target: string, context: ToolContext<LanguageHost>) => Plan["execute"];

export const diag: Question = (path, context) => {
  const place = context.folder.locate(path);
  return async () => {
    const project = context.project();
    const stats = statSync(place.real, { throwIfNoEntry: false });
    if (!stats) throw new ToolError(`${place.shown} does not exist.`);
    if (!stats.isDirectory()) requireServer(place, project);
    const places = await filesAt(place, context, ({ real }) => serverOf(real, project) !== undefined);
    if (places.length === 0) throw new ToolError(`Skipped: no language server reads a file in ${place.shown}.`);
    if (places.length > MOST_DIAGNOSED)
      throw new ToolError(`${place.shown} has over ${MOST_DIAGNOSED} source files. Name a folder in it.`);
    const { answers, skipped } = await askEach(places, context, async (server, own) => {
      for (const { real } of own) await server.open(real);
      const perFile = [];
      for (const each of own) perFile.push(await problemsIn(each, server));
      return perFile;
    });
    const lines = answers.flat().map(({ text }) => text);
    const outcome = plural(lines.length, "problem");
    const verdict = answers.length > 0 ? [`${outcome} in ${plural(answers.length, "file")}.`] : [];
    const text = [...verdict, ...skipped, ...within(lines, context.budget)].join("\n");
    return {
      text,
      outcome: skipped.length > 0 ? "skipped" : outcome,
      ok: skipped.length === 0 && lines.length === 0,
      details: { counts: { problems: lines.length, files: answers.length, skipped: skipped.length } },
    };
  };
};

export const hover = aboutSymbol(async (found, server, { folder, budget }) => {
  const isClosed = ({ real }: Spot): boolean =>
    folder.placeOf(real).inside ? !folder.admits(real) : isDenied(real, folder);
  if ((await definitionsOf(found, server)).some(isClosed))
    return { ok: false, text: `${found.name} is defined in a file that is denied.` };
  const answer = await askAt<Hover | null>(server, "hover", found);
  const parts = [answer?.contents ?? []].flat().map((part) => (typeof part === "string" ? part : part.value));
  const text = parts.join("\n").trim() || `The server has nothing on ${found.name}.`;
  return { text: [showSpot(found, folder), ...within(text.split(/\r?\n/), budget)].join("\n"), outcome: found.name };
});

export const resolve = aboutSymbol(async (found, server, context) =>
  listSpots(await definitionsOf(found, server), "definition", context),
);

export const refs = aboutSymbol(async (found, server, context) => {
  const notes = await openMentions(found, server, context);
  const locations = await askAt<Locations>(server, "references", found, { context: { includeDeclaration: true } });
  return listSpots(spotsOf(locations).sort(inFileOrder), "reference", context, notes);
});

export const workspace: Question = (query, context) => async () => {
  const paths = await filesMentioning(query, ["-i"], serversOf(context.project()), context);
  const notes: string[] = [];
  const holders = paths.map((real) => ({ real }));
  const { answers, skipped } = await askEach(holders, context, async (server, own) => {
    notes.push(
      ...(await openAll(
        own.map(({ real }) => real),
        server,
      )),
    );
    const symbols = await server.connection.ask<SymbolInformation[] | null>("workspace/symbol", { query });
    const matching = (symbols ?? []).filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
    return spotsOf(matching.map(({ location }) => location));
  });
  if (answers.length === 0 && skipped.length > 0) return { ok: false, text: skipped.join("\n"), outcome: "skipped" };
  return listSpots(answers.sort(inFileOrder), "symbol", context, [...notes, ...skipped]);
};

function aboutSymbol(
  answer: (found: Found, server: LanguageServer, context: ToolContext<LanguageHost>) => Promise<ToolOutput>,
): Question {
  return (text, context) => {
    const target = readTarget(text, context);
    return async () => {
      const found = await findTarget(target, context);
      const spec = requireServer(context.folder.placeOf(found.real), context.project());
      return consult(spec, context, (server) => answer(found, server, context));
    };
  };
}

/** Asks each server about its own files. A server that is skipped does not stop the others. */
async function askEach<File extends { real: string }, Answer>(
  files: File[],
  context: ToolContext<LanguageHost>,
  ask: (server: LanguageServer, own: File[]) => Promise<Answer[]>,
): Promise<{ answers: Answer[]; skipped: string[] }> {
  const project = context.project();
  const askOne = async (spec: ServerSpec): Promise<Answer[] | string> => {
    const own = files.filter(({ real }) => serverOf(real, project)?.name === spec.name);
    try {
      return own.length > 0 ? await consult(spec, context, (server) => ask(server, own)) : [];
    } catch (error) {
      if (error instanceof Skipped) return error.message;
      throw error;
    }
  };
  const results = await Promise.all(serversOf(project).map(askOne));
  return {
    answers: results.flatMap((result) => (typeof result === "string" ? [] : result)),
    skipped: results.filter((result) => typeof result === "string"),
  };
}
