import type { Tool, ToolHost } from "../tool.ts";

type Alias = [op: string, own?: { args?: string[]; input?: object }];

/** Names that say which forge they are for. Each works on whichever forge the repository has. */
const ALIASES: Record<string, Alias> = {
  "gh-pr": ["pr"],
  "gh-prs": ["prs"],
  "gh-pr-create": ["pr-create"],
  "gh-pr-merge": ["pr-merge"],
  "gh-pr-edit": ["pr-edit"],
  "gh-issue": ["issue"],
  "gh-issues": ["issues"],
  "gh-issue-create": ["issue-create"],
  "gh-issue-comment": ["issue-comment"],
  "gh-job": ["ci-job"],
  "gh-check": ["ci-job"],
  "gh-run": ["ci", { args: ["run"] }],
  "gh-branch": ["ci"],
  "gh-labels": ["labels"],
  "gl-mr": ["pr"],
  "gl-mrs": ["prs"],
  "gl-pipeline": ["ci", { args: ["run"] }],
  "gl-job": ["ci-job"],
  "gl-job-trace": ["ci-job", { input: { whole: true } }],
  "gl-api": ["api"],
};

export function aliasesOf<Host extends ToolHost>(ops: Tool<Host>[]): Tool<Host>[] {
  return Object.entries(ALIASES).flatMap(([name, [target, { args, input } = {}]]) =>
    ops
      .filter(({ op }) => op === target)
      .map(
        (tool): Tool<Host> => ({
          ...tool,
          ...{ name, op: name, args: args ?? tool.args, aliasOf: target },
          prepare: (given, context) => tool.prepare({ ...input, ...Object(given) }, context),
        }),
      ),
  );
}
