import { API_KEY, call, ofType, startSession, until, YOLO } from "../../support/index.ts";

export const CHECK = "sh check.sh";
export const FILES = {
  "check.sh": 'grep -q fixed app.txt || { echo "not ok: $(cat app.txt)"; exit 1; }\n',
  "app.txt": "broken\n",
  "test/app.test.js": "// asserts much\n",
};
export const write = (content, path = "app.txt") => call("bash", { command: `echo ${content} > ${path}` });

/** A session whose key and address are saved, as after `hearth login`, unless `isSaved` is false. */
export async function startGoals({ isSaved = true, config = {}, files = {}, env = {}, settings = YOLO } = {}) {
  const rig = await startSession({ files: { ...FILES, ...files }, env, settings, client: { reconnect: false } });
  const { h, hearth, model, sessionId } = rig;
  h.writeConfig({ ...(isSaved && { apiKey: API_KEY, baseURL: model.url }), ...config });
  const events = async (type) => ofType(await h.events(sessionId), type);
  return {
    ...rig,
    events,
    begin: (goal = {}, more = {}) =>
      hearth.call("session/prompt", { sessionId, text: "Fix it.", until: { command: CHECK, ...goal }, ...more }),
    next: (type, index = 0) => until(async () => (await events(type))[index]),
    /** The new daemon is started by a client that has no key and no variable of the first one's. */
    async restart(signal = "SIGKILL") {
      await h.killDaemon(signal);
      const bare = Object.fromEntries(["ANTHROPIC_API_KEY", ...Object.keys(env)].map((name) => [name, undefined]));
      await h.cli(["daemon", "start"], { env: bare });
    },
  };
}
