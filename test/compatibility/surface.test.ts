import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/index.ts";
import { breaksOf } from "./breaks.ts";
import { RELEASES, recorded } from "./releases.ts";

const surfaceOf = (release) => JSON.parse(recorded(release, "surface.json").toString());

let today: object;
beforeAll(() => {
  // In a process of its own, so that Node loads the bundle as it does for a release, and Vite does not.
  const script = 'console.log(JSON.stringify(await (await import("./surface.mjs")).surfaceOf(process.argv[1])))';
  const options = { cwd: join(ROOT, "test/compatibility"), encoding: "utf8", maxBuffer: 2 ** 26 } as const;
  today = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script, ROOT], options));
});

test.each(RELEASES)("all that %s offered is still offered, and nothing is tighter", (release) => {
  expect(breaksOf(surfaceOf(release), today)).toEqual([]);
});

function breaksAfter(change) {
  const changed = surfaceOf("7a6f5d6");
  change(changed);
  return breaksOf(surfaceOf("7a6f5d6"), changed);
}
const remove = (list, name) => list.splice(list.indexOf(name), 1);
const prompt = (surface) => surface.methods["session/prompt"];

test.each([
  ["commands.undo is gone", (s) => delete s.commands.undo],
  ["commands.run.flags.yolo.short is gone", (s) => delete s.commands.run.flags.yolo.short],
  ["commands.session.verbs.fork is gone", (s) => remove(s.commands.session.verbs, "fork")],
  ["slashCommands.rewind is gone", (s) => remove(s.slashCommands, "rewind")],
  ["methods.session/fork is gone", (s) => delete s.methods["session/fork"]],
  ["methods.session/prompt.params.id is now required", (s) => prompt(s).params.required.push("id")],
  [
    "methods.session/prompt.params.delivery no longer takes steer",
    (s) => prompt(s).params.properties.delivery.enum.pop(),
  ],
  ["methods.session/prompt.params.id has a lower maxLength", (s) => prompt(s).params.properties.id.maxLength--],
  ["methods.session/prompt.result.turnId may now be absent", (s) => prompt(s).result.required.pop()],
  [
    "methods.session/prompt.result.turnId may have a new type",
    (s) => Object.assign(prompt(s).result.properties.turnId, { type: ["string", "null"] }),
  ],
  ["methods.session/get.result.title is gone", (s) => delete s.$defs.SessionInfo.properties.title],
  ["events.turn.ended.reason is now required", (s) => s.events["turn.ended"].required.push("reason")],
  ["errorCodes.Busy was 1005 and is 1006", (s) => s.errorCodes.Busy++],
  ["settings.effort is gone", (s) => delete s.settings.properties.effort],
  ["variables.HEARTH_HOME is gone", (s) => remove(s.variables, "HEARTH_HOME")],
  ["tools.bash.command has a new pattern", (s) => Object.assign(s.tools.bash.properties.command, { pattern: "^a$" })],
  ["ops.read_file has another colon form", (s) => s.ops.read_file.args.reverse()],
  ["library.values.connect is gone", (s) => remove(s.library.values, "connect")],
  ["library.members.Session.fork is gone", (s) => remove(s.library.members.Session, "fork")],
])("the comparison finds that %s", (expected, change) => {
  expect(breaksAfter(change)).toContain(expected);
});

test("the comparison lets optional additions and looser limits through", () => {
  const grow = (s) => {
    s.commands.run.flags.extra = { takesValue: false };
    prompt(s).params.properties.extra = { type: "string" };
    prompt(s).params.properties.delivery.enum.push("later");
    prompt(s).params.properties.id.maxLength++;
    s.events["turn.ended"].properties.extra = { type: "string" };
  };
  expect(breaksAfter(grow)).toEqual([]);
});
