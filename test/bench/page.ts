// How long the page takes to show the end of a session, a short one beside a very long one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { hasChromium, launchChromium } from "../support/chromium.ts";
import { CLI, interleaved, printTable, REPLY, withRig } from "./rig.ts";

const SIZES = [200, 20_000];
const PASSES = 7;
const LAST_WORDS = "These are the last words.";
/** Notes the first frame that has the last reply, by the page's own clock, which starts with the navigation. */
const STOPWATCH = `window.shownAt = new Promise((resolve) => {
  const look = () => {
    if (document.body?.textContent.includes(${JSON.stringify(LAST_WORDS)})) setTimeout(() => resolve(performance.now()));
    else requestAnimationFrame(look);
  };
  look();
});`;

export async function main(): Promise<void> {
  if (!hasChromium) throw new Error("This suite needs Chromium on the PATH, or at HEARTH_TEST_CHROMIUM.");
  await withRig(async (rig) => {
    const hearth = await rig.connect("page");
    const sessions = [];
    for (const size of SIZES) {
      const session = await hearth.createSession({ cwd: rig.project });
      const count = async () =>
        (await hearth.call("session/events", { sessionId: session.id, limit: 1 })).events[0].seq;
      for (let turn = 0; (await count()) < size; turn++) {
        const calls = Array.from({ length: 20 }, (_, index) => ({
          tool: "glob",
          input: { pattern: `${turn}-${index}*` },
        }));
        rig.model.script({ text: "I will look.", calls }, REPLY);
        await session.send("Look around");
        // A session this long would have been compacted, and its log keeps every event all the same.
        if (turn % 20 === 19) await session.compact();
      }
      rig.model.script(LAST_WORDS);
      await session.send("Finish");
      sessions.push({ id: session.id, events: await count() });
    }
    hearth.close();

    const web = spawn(process.execPath, [CLI, "web", "--json"], { env: rig.env("page"), stdio: ["ignore", "pipe", 2] });
    const browser = await launchChromium();
    try {
      const { url } = JSON.parse((await once(web.stdout, "data"))[0]);
      const page = await browser.newPage();
      await page.addInitScript(STOPWATCH);
      await page.goto(url);
      await page.getByRole("navigation").first().waitFor();
      const open = (id: string) => async () => {
        await page.goto(new URL(`/sessions/${id}`, url).href);
        return page.evaluate<number>("window.shownAt");
      };
      const ms = await interleaved(Object.fromEntries(sessions.map(({ id }) => [id, open(id)])), PASSES);
      printTable([
        ["Events", "From navigation to the last reply, ms"],
        ...sessions.map(({ id, events }) => [events, ms[id]]),
      ]);
    } finally {
      await browser.close();
      web.kill();
    }
  });
}
