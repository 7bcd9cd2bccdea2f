import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call, nextApproval, startHearth, startSession, until, untilIdle } from "../../support/index.ts";
import { redirect, serve, startSite } from "../../support/site.ts";
import { openSession, runTool } from "../calls.ts";

const HTML = `<!DOCTYPE html><html><head><script>track()</script></head><body><nav>Menu</nav>
<h1>Café</h1><p>See <a href="/api">the API</a>.</p><pre><code>a &lt; b</code></pre></body></html>`;
const MARKDOWN = "# Café\n\nSee [the API](/api).\n\n```\na < b\n```";
const HUGE = "x".repeat(6 * 1024 * 1024);
const docs = (source) => ({ tool: "read_docs", input: { source } });

async function partsOf(h, source, offset = 0) {
  const { text } = await runTool(h, "read_docs", { source, offset });
  const [part, next] = text.split(/\n\[Characters .* offset=(\d+)\.\]$/);
  expect(part.length).toBeLessThan(40_000);
  return next ? [part, ...(await partsOf(h, source, Number(next)))] : [part];
}

test("pages become markdown, text passes through, and the rest is refused with its cause", async () => {
  const declared = Buffer.from('<meta charset="windows-1251"><p>\xc4\xe0</p>', "latin1");
  const site = await startSite({
    "/page": serve("text/html", HTML),
    "/latin": serve('Text/HTML; charset="ISO-8859-1"', Buffer.from(HTML, "latin1")),
    "/meta": serve("text/html", declared),
    "/euro": serve("text/plain; charset=windows-1252", Buffer.of(0x80, 0x93)),
    "/terse": serve("text/html", "<table><tr><th>a<th>b<tr><td>1<td>2</table>"),
    "/xhtml": serve(
      "application/xhtml+xml",
      '<head><title/></head><p><i class="x"/>One</p><iframe src="v"/><p>Two</p>',
    ),
    "/packed": serve("text/html", gzipSync(HTML), 200, { "content-encoding": "gzip" }),
    "/json": serve("application/json", '{"a":"<b>"}'),
    "/moved": redirect("json"),
    "/pdf": serve("application/pdf", "%PDF"),
    "/huge": serve("text/plain", HUGE),
    "/swells": serve("text/plain", gzipSync(HUGE), 200, { "content-encoding": "gzip" }),
    "/deep": serve("text/html", `${"<div>".repeat(20_000)}x${"</div>".repeat(20_000)}`),
    "/flat": serve("text/html", `<svg>${'<path d="M0" />'.repeat(600)}</svg>${"<div><b>x<br></div><p>y".repeat(600)}`),
    "/loop": redirect("/loop"),
    "/to-file": redirect("file:///page.html"),
    "/cut": (_, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).write("a", () => response.destroy()),
  });
  const h = await startHearth({ files: { "page.html": `\ufeff${HTML.replaceAll("\n", "\r\n")}` } });
  const read = (source) => runTool(h, "read_docs", { source: source.replace(/^\//, `${site.url}/`) });

  for (const source of ["/page", "/latin", "/packed", "page.html", `file://${h.path("page.html")}`]) {
    expect(await read(source), source).toMatchObject({ ok: true, text: MARKDOWN });
  }
  h.write({ "meta.html": declared });
  for (const source of ["/meta", "meta.html"]) expect((await read(source)).text).toBe("Да");
  expect((await read("/euro")).text).toBe("€“");
  expect((await read("/terse")).text).toMatch(/^\| a \| b \|\n.*\n\| 1 \| 2 \|$/);
  expect((await read("/xhtml")).text).toBe("One\n\nTwo");
  expect((await read("/moved")).text).toBe(`[Redirected to ${site.url}/json]\n{"a":"<b>"}`);
  expect((await read("/flat")).text.match(/[xy]/g)).toHaveLength(1200);
  for (const [source, cause] of [
    ["/pdf", "application/pdf, not text"],
    ["/gone", "answered 404"],
    ["/huge", "over the 5 MiB"],
    ["/swells", "over the 5 MiB"],
    ["/deep", "more than 512 levels"],
    ["/loop", "after 5 redirects"],
    ["/to-file", "Only http and https"],
    ["/cut", `Reading from ${site.host} failed`],
    [`http://me:secret@${site.host}/page`, "user name or password"],
    ["gone.html", "does not exist"],
  ]) {
    expect(await read(source), source).toMatchObject({ ok: false, text: expect.stringContaining(cause) });
  }
});

test("the parts of a long page add up to all of it", async () => {
  const whole = `${"a line\n".repeat(9000)}x${"😀".repeat(30_000)}`;
  const h = await startHearth({ files: { "long.md": whole } });
  expect((await partsOf(h, "long.md")).join("")).toBe(whole);
});

test("a large page is converted in pieces that lose nothing and split no code block", async () => {
  const numbers = Array.from({ length: 4000 }, (_, index) => index);
  const each = (make) => numbers.map(make).join("");
  const code = `<pre><code>${each((n) => `<div>c${n}</div>`)}</code></pre>`;
  const script = `<script>${"'<p>hidden</p>';".repeat(4000)}</script>`;
  const body = `${each((n) => `<div><p>p${n}</p></div>`)}${script}${code}<ul>${each((n) => `<li><b>l${n}</b></li>`)}</ul>`;
  const table = `<table><tbody>${each((n) => `<tr><td>t${n}</td></tr>`)}</tbody></table>`;
  const h = await startHearth({ files: { "big.html": `<html><body><main>${body}${table}</main></body></html>` } });
  const markdown = (await partsOf(h, "big.html")).join("");
  expect(markdown.match(/[pclt]\d+|hidden/g)).toEqual([..."pclt"].flatMap((kind) => numbers.map((n) => kind + n)));
  expect(markdown.match(/```/g)).toHaveLength(2);
});

test("a fetch is asked for by its whole URL, always covers one host, and an agent may not fetch", async () => {
  const other = await startSite({ "/": serve("text/plain", "other") });
  const site = await startSite({ "/": serve("text/plain", "home"), "/away": redirect(other.url) });
  const h = await startHearth({ files: { "page.html": HTML } });
  const { turn } = await openSession(h);
  const long = `${site.url}/?q=${"z".repeat(500)}`;

  const denied = await turn([docs(long), docs("page.html")], "deny");
  expect(denied.questions).toMatchObject([{ summary: `fetch ${long}` }]);
  expect(denied.results).toMatchObject([{ ok: false }, { text: MARKDOWN }]);
  const agent = await h.connect({ env: { HEARTH: "1" } });
  const { results } = await agent.call("tools/run", { cwd: h.project, calls: [docs(site.url), docs("page.html")] });
  expect(results).toMatchObject([{ ok: false, text: expect.stringContaining("may not fetch") }, { ok: true }]);
  expect(site.requests).toEqual([]);

  const allowed = await turn([docs(site.url), docs(long)], "always");
  expect(allowed.questions).toMatchObject([{ always: { rules: [{ kind: "host", host: site.host }] } }]);
  expect(allowed.results).toMatchObject([{ text: "home" }, { text: "home" }]);

  const moved = await turn([docs(`${site.url}/away`)], "deny");
  expect(moved.questions).toMatchObject([{ summary: `fetch ${other.url}/ (redirected from ${site.host})` }]);
  expect(moved.results).toMatchObject([{ ok: false }]);
  expect(other.requests).toEqual([]);
});

test.each(["SIGKILL", "SIGTERM"])("the question about a redirect outlives a %s", async (signal) => {
  const other = await startSite({ "/": serve("text/plain", "arrived") });
  const site = await startSite({ "/": redirect(other.url) });
  const { h, model, hearth, sessionId } = await startSession();
  model.script(call("read_docs", { source: site.url }), "Done.");
  await hearth.call("session/prompt", { sessionId, text: "Read it.", unattended: "wait" });
  await hearth.call("approval/answer", { approvalId: (await nextApproval(hearth)).approvalId, decision: "allow" });
  const { approvalId } = await nextApproval(hearth);
  hearth.close();
  await h.killDaemon(signal);

  const again = await h.connect();
  await again.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(again, sessionId);
  expect(model.lastRequest.lastResults).toMatchObject([{ ok: true, text: expect.stringContaining("arrived") }]);
  expect(other.requests).toHaveLength(1);
});

test("a cancel ends a fetch that hangs", async () => {
  const site = await startSite({ "/": () => {} });
  const h = await startHearth();
  const { start, finish, cancel } = await openSession(h, { autoApprove: true });
  const turnId = await start(call("read_docs", { source: site.url }));
  await until(() => site.requests.length);
  await cancel();
  expect((await finish(turnId)).results).toMatchObject([{ ok: false }]);
  await until(() => site.requests[0].socket.destroyed);
});
