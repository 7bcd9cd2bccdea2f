import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY, call, nextApproval, ofType, startHearth, until, untilIdle } from "../../support/index.ts";

const SECRET = "the-secret-topic";

/** The desktop is a script that notes its arguments, on a bus that is an empty file. */
async function start() {
  const posts = [];
  const statuses = [];
  const server = createServer(async (request, response) => {
    posts.push({ ...(await json(request)), path: request.url });
    response.writeHead(statuses.shift() ?? 200, { location: "/elsewhere" }).end(SECRET);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const h = await startHearth();
  const bin = join(h.scratch, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "bus"), "");
  writeFileSync(join(bin, "notify-send"), `#!/bin/sh\nprintf '%s\\n' "$@" >> "$HOME/desktop"\n`, { mode: 0o755 });
  Object.assign(h.env, { PATH: bin + delimiter + h.env.PATH, XDG_RUNTIME_DIR: bin });
  const configure = (more = {}) =>
    h.writeConfig({
      apiKey: API_KEY,
      baseURL: h.model.url,
      webhookURL: `http://127.0.0.1:${server.address().port}/${SECRET}`,
      notifiers: { mine: { on: "alerts", command: 'cat >> "$HOME/notified"' } },
      ...more,
    });
  configure();
  const hearth = await h.connect({ reconnect: false });
  const prompt = async (params, ...replies) => {
    h.model.script(...replies);
    const { id: sessionId } = await hearth.createSession({ cwd: h.project });
    await hearth.call("session/prompt", { sessionId, text: "Go.", ...params });
    return sessionId;
  };
  const heard = (name) => (existsSync(join(h.userHome, name)) ? readFileSync(join(h.userHome, name), "utf8") : "");
  return { h, hearth, posts, statuses, configure, prompt, heard };
}

test("ends and lost watches reach each receiver as text, and failures show without the URL", async () => {
  const { h, hearth, posts, statuses, configure, prompt, heard } = await start();
  await untilIdle(hearth, await prompt({}, call("get_cwd", {}), "You are here to see this."));
  const sessionId = await prompt({ detached: true }, "<!channel> @everyone *$(id)* \\n \u001b[2J");
  await until(() => posts[0] && heard("notified"));
  expect(JSON.parse(heard("notified"))).toMatchObject({ alert: "done", sessionId, title: "Done: Go." });
  expect(posts[0]).toMatchObject({ sessionId, mrkdwn: false, allowed_mentions: { parse: [] } });
  expect(posts[0].text).toContain("&lt;!channel&gt; @everyone *$(id)* \\n [2J");
  expect(posts[0].content).toContain("\\<!channel\\> @everyone \\*$(id)\\*");
  if (process.platform === "linux")
    await until(() => heard("desktop").includes("--\nDone: Go.\n&lt;!channel&gt; @everyone *$(id)* \\\\n [2J"));

  configure({ desktopAlerts: false, notifiers: { mine: { on: "alerts", command: "echo no mail >&2; exit 4" } } });
  statuses.push(307);
  const failing = await prompt({ until: { command: "false", tries: 1 } }, "Fixed.");
  const warnings = async () => ofType(await h.events(failing), "notice").filter(({ text }) => /^An alert/.test(text));
  await until(async () => (await warnings()).length === 2);
  expect((await warnings()).map(({ text }) => text).sort()).toEqual([
    "An alert did not reach the notifier mine: it ended with 4. no mail",
    "An alert did not reach the webhook (the setting webhookURL): it answered 307, a redirect, and Hearth follows none.",
  ]);
  expect(posts.slice(1)).toMatchObject([{ alert: "gaveUp", path: `/${SECRET}` }]);
  expect(heard("desktop")).not.toContain("Gave up");

  // The repository is broken, so it can have no worktree.
  h.write({ ".git/HEAD": "" });
  await hearth.call("watch/add", { sessionId, text: "Look.", on: { seconds: 0.01 }, worktree: true });
  expect(await until(() => posts[2])).toMatchObject({
    alert: "needsYou",
    message: expect.stringContaining("could not fire"),
  });
  h.model.script("Looked.");
  await hearth.call("watch/add", { sessionId, text: "Look.", on: { cron: "* * * * * *" }, budgetUsd: 1e-9 });
  await until(() => posts.some(({ alert, message }) => alert === "needsYou" && message.includes("its budget is")));

  const shown = [
    await hearth.call("config/get", {}),
    await h.events(failing),
    readFileSync(join(h.home, "logs/daemon.log"), "utf8"),
  ];
  expect(JSON.stringify(shown)).not.toContain(SECRET);
  await expect(prompt({ settings: { webhookURL: "http://127.0.0.1:9" } })).rejects.toThrow("no session setting");
});

test("questions make one alert, a restart repeats none, and the last is retried before the daemon exits", async () => {
  const { h, hearth, posts, statuses, prompt } = await start();
  const touch = call("bash", { command: "touch made" });
  const tasks = ["One.", "Two."].map((prompt) => ({ agent: "executor", prompt }));
  await prompt({ until: { command: "true" }, unattended: "wait" }, call("spawn_agents", { tasks }), touch, touch);
  await until(async () => posts[0] && (await hearth.call("approval/list", {})).approvals.length === 2);
  await h.killDaemon("SIGTERM");
  expect(posts).toMatchObject([{ alert: "needsYou", message: expect.stringContaining("touch made") }]);

  const again = await h.connect({ reconnect: false });
  h.model.respond(() => "Done.");
  statuses.push(503);
  for (let left = 2; left > 0; left--)
    await again.call("approval/answer", { approvalId: (await nextApproval(again)).approvalId, decision: "allow" });
  await untilIdle(again, posts[0].sessionId);
  await h.killDaemon("SIGTERM");
  expect(posts.map(({ alert }) => alert)).toEqual(["needsYou", "done", "done"]);
  expect(posts[2].message).toContain("true passed.");
});
