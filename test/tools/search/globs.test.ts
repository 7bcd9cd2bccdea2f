import fc from "fast-check";
import picomatch from "picomatch/posix.js";
import { expect, test } from "vitest";
import { pathTest } from "../../../daemon/approvals/path-rules.ts";
import { denyList } from "../../../daemon/config/deny-list.ts";
import { globMatcher } from "../../../tools/search/glob-matcher.ts";
import { startHearth } from "../../support/index.ts";
import { runTool } from "../calls.ts";

const textOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces.split(" ")), { minLength: 1, maxLength }).map((all) => all.join(""));
const STARS = "*a*a*a*a*a*a*a*a*a*a*b";
const NAME = "a".repeat(60);

test("a glob matches just what picomatch says", () => {
  const globs = textOf(
    "a b A . / * * ** **/ /** ? [ab] [!a] [[:alpha:]] {a,b} {a,*/} {1..3} !(a) +(a|b) *(a) @(a|.b) ?(b) ( ) | ! + \\* \\b { } [ ] $ ^",
    5,
  );
  const paths = fc.array(textOf("a a b A . .. / / 2 * \n", 5), { minLength: 30, maxLength: 30 });
  let matched = 0;
  const agrees = (glob, some, nocase) => {
    const expected = some.filter((path) => picomatch(glob, { dot: true, nocase })(path));
    expect(some.filter(globMatcher([glob], { nocase }))).toEqual(expected);
    matched += expected.length;
  };
  fc.assert(fc.property(globs, paths, fc.boolean(), agrees), { seed: 1, numRuns: 600 });
  expect(matched).toBeGreaterThan(200);
});

test("rules and denyPaths answer on globs that backtrack", () => {
  const denied = denyList([STARS], undefined, "/state");
  const ruled = pathTest(STARS, { root: "/app", userHome: undefined }, true);
  for (const covers of [denied, (real) => ruled({ real, shown: real, inside: true })]) {
    expect([covers(`/app/${NAME}`), covers(`/app/${NAME}b`)]).toEqual([false, true]);
  }
});

test("costly patterns are answered or refused by name", async () => {
  const h = await startHearth({ files: { "src/user-profile-settings-panel.test.tsx": "", [NAME]: `${NAME}!b\n` } });
  for (const pattern of ["*(*).png", STARS, `${"{a,a}".repeat(50)}b`, "{1..999999999}"]) {
    expect((await runTool(h, "glob", { pattern })).text).toContain("No files match");
  }
  expect((await runTool(h, "glob", { pattern: "{a,b}".repeat(1000) })).text).toContain("over 4,096 characters");
  for (const pattern of ["^(?=a)(a+)+b", "((\\w{900}){900}){900}"]) {
    expect(await runTool(h, "grep", { pattern })).toMatchObject({
      ok: false,
      text: expect.stringContaining("too costly"),
    });
  }
});
