import { readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hunksOf, without } from "../../../daemon/review/hunks.ts";
import { call, untilIdle } from "../../support/index.ts";
import { numbered, startProject } from "../landing/rig.ts";

test("reverting a hunk changes no other byte, in any encoding and with any line ends", () => {
  const forms = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\uFEFF${text}`),
    (text) => Buffer.from(text, "latin1"),
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  ];
  const edit = fc
    .record({ drops: fc.nat(2), adds: fc.nat(2), isReverted: fc.boolean() })
    .filter(({ drops, adds }) => drops + adds > 0);
  const property = fc.property(
    fc.array(edit, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(...forms),
    fc.constantFrom("\n", "\r\n"),
    (edits, encode, end) => {
      const textWith = (isMade) =>
        encode(
          edits
            .flatMap((each, at) => {
              const block = Array.from({ length: 12 }, (_, line) => `é ${at}.${line}${end}`);
              if (isMade(each))
                block.splice(0, each.drops, ...Array.from({ length: each.adds }, (_, line) => `ü ${at}.${line}\n`));
              return block;
            })
            .join(""),
        );
      const change = { before: textWith(() => false), after: textWith(() => true) };
      const hunks = hunksOf(change);
      const chosen = hunks.filter((_, at) => edits[at].isReverted);
      expect(without(change, hunks, chosen)).toEqual(textWith(({ isReverted }) => !isReverted));
    },
  );
  fc.assert(property, { seed: 19, numRuns: 300 });
});

test.for(["worktree", "journal"])("hunks of a %s are kept, reverted, undone and commented on", async (source) => {
  const { h, sh, client, start, turn, bash } = await startProject({
    files: { "é.txt": numbered("a"), "run.sh": "true\n" },
  });
  sh("chmod +x run.sh; git commit -qam Mode");
  const session =
    source === "worktree"
      ? await start("work")
      : { ...(await client.call("session/create", { cwd: h.project })), cwd: h.project };
  const { sessionId, cwd } = session;
  await turn(
    session,
    "Edit.",
    bash("perl -pi -e 's/^a (2|28)$/changed $1/' é.txt; rm run.sh; echo n > new; echo k > k.pem"),
    "Done.",
  );
  const look = () => client.call("review/get", { sessionId });
  const review = await look();
  expect(review).toMatchObject({
    source,
    files: [
      { path: "new", change: "added" },
      { path: "run.sh", change: "deleted" },
      { path: "é.txt", added: 2, removed: 2 },
    ],
  });
  const [added, deleted, top, bottom] = review.files.flatMap(({ hunks }) => hunks.map(({ hunkId }) => hunkId));

  await client.call("review/keep", { sessionId, hunkIds: [bottom.slice(0, 6)] });
  await client.call("review/revert", { sessionId, hunkIds: [top, deleted] });
  await client.call("review/revert", { sessionId, hunkIds: [added] });
  expect([h.read(`${cwd}/é.txt`), statSync(`${cwd}/run.sh`).mode & 0o100]).toEqual([
    numbered("a").replace("a 28", "changed 28"),
    0o100,
  ]);
  expect((await look()).files).toMatchObject([{ hunks: [{ hunkId: bottom, isKept: true }] }]);
  await expect(client.call("review/revert", { sessionId, hunkIds: [top] })).rejects.toThrow("There is no hunk");
  await client.call("session/undo", { sessionId });
  expect(readFileSync(`${cwd}/new`, "utf8")).toBe("n\n");

  h.model.script("Will do.");
  await client.call("review/comment", {
    sessionId,
    comments: [
      { hunkId: bottom, text: "Why?" },
      { hunkId: added, text: "Name it." },
    ],
  });
  await untilIdle(client, sessionId);
  const told = h.model.lastRequest.userTexts.join("\n");
  expect(told).toMatch(/é.txt:28: Why\?.*\+changed 28.*new:1: Name it\./s);
  expect(/reverted these changes.*?\n```\n/s.exec(told)[0]).toMatch(/^(?!.*new \(added).*\+changed 2\n/s);
});

test("a review is read-only, and the board hears of sessions that touch the same lines", async () => {
  const { h, sh, client, start } = await startProject({ files: { a: numbered("a") } });
  const one = await start("one", { a: numbered("a").replace("a 20\n", "one\n") });
  sh("(echo top; cat a) > b; mv b a; git commit -qam Shift");
  const two = await start("two", { a: h.read("a").replace("a 21\n", "two\n") });
  const far = await start("far", { a: h.read("a").replace("a 5\n", "far\n"), b: "" });
  const { summaries } = await client.call("review/summaries", {
    sessionIds: [one, two, far].map(({ sessionId }) => sessionId),
  });
  expect(summaries).toMatchObject([
    { branch: "one", files: 1, overlaps: [{ sessionId: two.sessionId, path: "a" }] },
    { overlaps: [{ sessionId: one.sessionId }] },
    { files: 2, overlaps: [] },
  ]);

  const session = await client.openSession(one.sessionId);
  const reviewOf = (target) => session.send("/review", { review: { target }, settings: { autoApprove: true } });
  h.model.script(call("write_file", { path: "x", content: "" }), "1. a:20 is wrong.");
  expect(await reviewOf()).toMatchObject({ status: "completed", text: "1. a:20 is wrong." });
  expect([h.model.lastRequest.userTexts.join(), h.exists(`${one.cwd}/x`)]).toEqual([
    expect.stringContaining("+one"),
    false,
  ]);
  for (const target of ["main", sh("git rev-parse --short main")]) {
    h.model.script("Sound.");
    await reviewOf(target);
    expect(h.model.lastRequest.userTexts.join()).toMatch(/^(?!.*\+one).*\+top/s);
  }
  h.model.script("Sound.");
  await reviewOf("far");
  expect(h.model.lastRequest.userTexts.join()).toContain("+far");
  expect(await reviewOf("nowhere")).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("no commit, branch or tag"),
  });
  h.model.script("On it.");
  await session.send("Mend the first.");
  expect(JSON.stringify(h.model.lastRequest.body.messages)).toContain("a:20 is wrong");
});

test("many files are compared as a checkout would write them, whatever their names and sizes", async () => {
  const names = [" lead.txt", "a b.txt", "big.txt", "é.txt", ...Array.from({ length: 130 }, (_, at) => `f${at}.txt`)];
  const textOf = (name) => `${name}\n${numbered("line", name === "big.txt" ? 20_000 : 9)}end`;
  const { client, start } = await startProject({
    files: { ".gitattributes": "*.txt eol=crlf\n", ...Object.fromEntries(names.map((name) => [name, textOf(name)])) },
  });
  const changed = names.map((name) => [name, `new\n${textOf(name)}`.replaceAll("\n", "\r\n")]);
  const { sessionId } = await start("many", Object.fromEntries(changed));
  const { files } = await client.call("review/get", { sessionId });
  expect(files.map(({ path, added, removed }) => [path, added, removed]).sort()).toEqual(
    names.map((name) => [name, 1, 0]).sort(),
  );
});
