// Plays a goal and two watches again and again, with a crash at each durable step in turn. After a crash no client helps.
import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY, call, type Harness, ofType, startHearth, until, YOLO } from "../support/index.ts";
import { SteppedDaemon } from "./daemon.ts";
import { count, IS_LONG } from "./tally.ts";

const STRIDE = IS_LONG ? 1 : 9;
const MOST_RECOVERY_STEPS = 5;
const run = (mark) => call("bash", { command: `echo ${mark} >> ../ran` });

/** A model that goes by what it has been shown, as a real one does after a restart. */
function model({ userTexts, results, body }) {
  const task = userTexts.findLast((text) => /^(Fix|Timed|Changed)/.test(text)).match(/^\w+/)[0];
  if (!JSON.stringify(body.messages).includes(`echo ${task} `)) return run(task);
  if (task !== "Fix" || !userTexts.join().includes("The check failed")) return "All done.";
  const isFixed = results.some(({ ok, text }) => ok && text.includes("app.txt"));
  return isFixed ? "Fixed." : call("write_file", { path: `${results.length}/app.txt`, content: "fixed\n" });
}

interface Work {
  name: string;
  /** Adds each task to `promised` once the daemon has acknowledged it. */
  begin(h: Harness, hearth, session: { sessionId: string; cwd: string }, promised: string[]): Promise<void>;
}

const WORK: Work[] = [
  {
    name: "a goal",
    async begin(h, hearth, { sessionId }, promised) {
      h.model.script({ error: { status: 429, headers: { "retry-after": "0" } } });
      await hearth.call("session/prompt", { sessionId, text: "Fix it.", until: { command: "grep fixed */app.txt" } });
      promised.push("Fix");
    },
  },
  {
    name: "watches",
    async begin(h, hearth, { sessionId, cwd }, promised) {
      const add = hearth.call("watch/add", { sessionId, text: "Changed.", on: { file: "flag" }, maxFirings: 1 });
      await add.finally(() => h.write({ [`${cwd}/flag`]: "up" }));
      promised.push("Changed");
      await hearth.call("watch/add", { sessionId, text: "Timed.", on: { seconds: 0.1 } });
      promised.push("Timed");
    },
  },
];

test.for(WORK)(
  "$name: everything that was acknowledged is done, and nothing twice",
  { timeout: 900_000 },
  async (work) => {
    const h = await startHearth();
    h.writeConfig({ apiKey: API_KEY, baseURL: h.model.url });
    h.model.respond(model);
    let daemon = new SteppedDaemon(h);
    onTestFinished(() => daemon.kill());
    await daemon.listening;

    for (let at = 1 + (work.name.length % STRIDE); ; at += STRIDE) {
      const cwd = h.path(`${at}/project`);
      h.write({ [`${cwd}/README`]: "" });
      const hearth = await h.connect({ reconnect: false, autoStart: false });
      const { sessionId } = await hearth.call("session/create", { cwd, settings: YOLO });
      const promised: string[] = [];
      await daemon.set({ kind: "kill", at });
      await work
        .begin(h, hearth, { sessionId, cwd }, promised)
        .catch((error) => expect(error.kind).toBe("Unreachable"));
      hearth.close();

      const struck: string[] = [];
      const isOver = async () => {
        const client = await h.connect({ reconnect: false, autoStart: false });
        const { state, queued, watching } = await client
          .call("session/get", { sessionId })
          .finally(() => client.close());
        if (state !== "idle" || queued > 0 || watching) return false;
        await daemon.set();
        return daemon.isAlive;
      };
      await until(async () => {
        if (daemon.isAlive) return isOver().catch(() => false);
        struck.push(daemon.struck);
        const again = struck.length === 1 ? { kind: "kill", at: 1 + (at % MOST_RECOVERY_STEPS) } : undefined;
        daemon = new SteppedDaemon(h, again);
        await daemon.listening;
      }, 60_000);
      if (struck.length === 0) break;
      for (const [index, step] of struck.entries()) count(index === 0 ? "kill" : "kill in recovery", step);

      const about = `a kill at step ${at} (${struck.join(", then ")})`;
      const log = await h.events(sessionId);
      const tasks = ofType(log, "user.message").map(({ text }) => text.match(/^\w+/)[0]);
      const ran = existsSync(`${cwd}/../ran`) ? readFileSync(`${cwd}/../ran`, "utf8").trim().split("\n") : [];
      const ends = ofType(log, "turn.ended");
      expect(tasks, about).toEqual(expect.arrayContaining(promised));
      expect([tasks, ran], about).toEqual([[...new Set(tasks)], [...new Set(ran)]]);
      expect(
        ends.map(({ status }) => status),
        about,
      ).toEqual(tasks.map(() => "completed"));
      if (tasks.includes("Fix")) {
        expect(ends[0].receipt, about).toMatchObject({ isMet: true, lastCheck: { ok: true } });
        expect(ofType(log, "goal.checked")[0].ok, about).toBe(false);
      }
      expect(h.model.refusals, about).toEqual([]);
    }
  },
);
