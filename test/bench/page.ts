// How long the page takes to show the end of a session, a short one beside a very long one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasChromium, launchChromium } from "../support/chromium.ts";
import { CLI, interleaved, printTable, withRig } from "./rig.ts";

const SHORT_TURNS = 25;
const LONG_EVENTS = 20_000;
const PASSES = 5;
const LAST_WORDS = "These are the last words.";
/** Notes the first frame that has the last reply, by the page's own clock, which starts with the navigation. */
const STOPWATCH = `window.shownAt = new Promise((resolve) => {
  const look = () => {
    if (document.body?.textContent.includes(${JSON.stringify(LAST_WORDS)})) setTimeout(() => resolve(performance.now()));
    else requestAnimationFrame(look);
  };
  look();
});`;

const REPLY = "It **sorts** a copy:\n\n```js\nconst sorted = [...numbers].sort();\n```\n\n- No argument changes.";

/** A log in Claude Code's format, since importing turns is far quicker than playing them. Each reads a 2 KB file. */
function logOf(turns: number, cwd: string): string {
  const messages = Array.from({ length: turns }, (_, turn) => {
    const id = `toolu_${turn}`;
    return [
      { role: "user", content: `What does file ${turn} do?` },
      { role: "assistant", content: [{ type: "tool_use", id, name: "Read", input: { file_path: `${turn}.js` } }] },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: id, content: "A line of the file.\n".repeat(100) }],
      },
      { role: "assistant", content: [{ type: "text", text: turn === turns - 1 ? LAST_WORDS : REPLY }] },
    ];
  }).flat();
  const record = (message, index: number) => ({
    type: message.role,
    uuid: `u${index}`,
    parentUuid: index ? `u${index - 1}` : null,
    sessionId: `turns-${turns}`,
    cwd,
    timestamp: new Date(index * 1000),
    message: { id: `msg_${index}`, model: "claude-opus-5-6", ...message },
  });
  return messages.map((message, index) => `${JSON.stringify(record(message, index))}\n`).join("");
}

export async function main(): Promise<void> {
  if (!hasChromium) throw new Error("This suite needs Chromium on the PATH, or at HEARTH_TEST_CHROMIUM.");
  await withRig(async (rig) => {
    const hearth = await rig.connect("page");
    const store = async (turns: number) => {
      const path = join(rig.scratch, `${turns}.jsonl`);
      writeFileSync(path, logOf(turns, rig.project));
      const { sessionId: id } = await hearth.call("log/import", { path });
      const { events } = await hearth.call("session/events", { sessionId: id, limit: 1 });
      return { id, events: events[0].seq };
    };
    const short = await store(SHORT_TURNS);
    const twice = await store(SHORT_TURNS * 2);
    const sessions = [short, await store(Math.ceil((LONG_EVENTS * SHORT_TURNS) / (twice.events - short.events)))];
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
