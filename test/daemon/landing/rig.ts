import { call, ofType, until, YOLO } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

export const numbered = (name, count = 30) =>
  Array.from({ length: count }, (_, line) => `${name} ${line + 1}\n`).join("");

/** A repository with one commit, and ways to give a session a worktree with work in it and to land that. */
export async function startProject(options) {
  const repository = await startRepository(options);
  const { h, sh, client } = repository;
  sh("git add .; git commit -qm Start");
  const start = async (name, files = {}, settings = {}) => {
    const { sessionId, worktree } = await client.call("session/create", {
      cwd: h.project,
      worktree: { name },
      settings,
    });
    await client.call("session/update", { sessionId, title: `Work on ${name}` });
    h.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${worktree.cwd}/${path}`, text])));
    return { sessionId, ...worktree };
  };
  const ending = (sessionId, landingId) =>
    until(
      async () => ofType(await h.events(sessionId), "landing.ended").find((end) => end.landingId === landingId),
      60_000,
    );
  const land = async ({ sessionId }, params = {}) =>
    ending(sessionId, (await client.call("worktree/land", { sessionId, ...params })).landingId);
  const turn = async ({ sessionId }, text, ...replies) => {
    h.model.script(...replies);
    return (await client.openSession(sessionId)).send(text, { settings: YOLO });
  };
  return { ...repository, start, land, ending, turn, bash: (command) => call("bash", { command }) };
}
