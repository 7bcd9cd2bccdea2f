// Lists that put first what needs the token's owner, and say what they leave out.
import { ago, columns, plural } from "../../../protocol/text.ts";
import type { ToolOutput } from "../../tool.ts";
import type { Issue, Page, PullSummary } from "../api/forge.ts";
import type { Repository } from "../repository/repository.ts";
import { judge } from "./checks.ts";
import { verdictsOf } from "./pr.ts";
import { inline, within } from "./text.ts";

const MOST_READ = 200;
const SHOWN = 20;
/** Each costs a few requests. */
const MOST_LOOKED_INTO = 10;

interface Row {
  rank: number;
  updatedAt: number;
  cells: string[];
}

function whoAmI({ account, forge }: Repository): Promise<string | undefined> {
  return account.token ? forge.me() : Promise.resolve(undefined);
}

export async function prs(
  repository: Repository,
  { limit = SHOWN }: { limit?: number },
  budget: number,
): Promise<ToolOutput> {
  const [me, page] = await Promise.all([whoAmI(repository), repository.forge.pulls(MOST_READ)]);
  const own = page.items.filter(({ author }) => author === me).slice(0, MOST_LOOKED_INTO);
  const rows: Row[] = [];
  for (const pull of page.items) {
    const { number, title, author, updatedAt, isDraft } = pull;
    const [rank, need] = own.includes(pull) ? await needOfOwn(repository, pull) : needOf(pull, me);
    rows.push({
      rank,
      updatedAt,
      cells: [
        `#${number}`,
        need,
        inline(author, 30),
        ago(updatedAt),
        `${isDraft ? "[draft] " : ""}${inline(title, 80)}`,
      ],
    });
  }
  return board({ repository, me, noun: "pull request", page, rows, limit, budget });
}

function needOf({ author, reviewers, assignees }: PullSummary, me = ""): [rank: number, need: string] {
  if (reviewers.includes(me)) return [1, "your review is asked"];
  if (author === me) return [4, "yours"];
  return assignees.includes(me) ? [3, "assigned to you"] : [5, "-"];
}

async function needOfOwn({ forge }: Repository, { number, head }: PullSummary): Promise<[rank: number, need: string]> {
  const [pull, checks, remarks] = await Promise.all([
    forge.pull(number),
    forge.checks(head, number),
    forge.remarks({ kind: "pull", number }),
  ]);
  const { state } = judge(checks);
  const verdicts = verdictsOf(remarks).map(({ verdict }) => verdict);
  const troubles = [
    state === "red" && "checks failed",
    pull.mergeable === "conflict" && "conflict",
    verdicts.includes("changesRequested") && "changes requested",
  ].filter(Boolean);
  if (troubles.length > 0) return [0, `yours: ${troubles.join(", ")}`];
  if (state === "green" && pull.mergeable === "clean" && !pull.isDraft)
    return [2, `yours: green${verdicts.length > 0 ? ", approved" : ""}`];
  return [4, `yours: ${state === "none" ? "no checks" : `checks ${state}`}`];
}

export async function issues(
  repository: Repository,
  { limit = SHOWN, label }: { limit?: number; label?: string },
  budget: number,
): Promise<ToolOutput> {
  const { forge } = repository;
  const [me, page] = await Promise.all([whoAmI(repository), forge.issues(MOST_READ, { label })]);
  // One that is assigned to you counts however long it has lain.
  const isPartial = page.items.length !== page.total;
  const assigned = me && isPartial ? (await forge.issues(MOST_READ, { label, assignee: me })).items : [];
  const all = new Map([...page.items, ...assigned].map((issue) => [issue.number, issue]));
  const needOfIssue = ({ assignees, author }: Issue): [number, string] => {
    if (me && assignees.includes(me)) return [0, "assigned to you"];
    if (author === me) return [1, "opened by you"];
    return assignees.length === 0 ? [2, "unassigned"] : [3, `with ${inline(assignees.join(", "), 30)}`];
  };
  const rows = [...all.values()].map((issue): Row => {
    const { number, title, labels, comments, updatedAt } = issue;
    const [rank, need] = needOfIssue(issue);
    const about = `${inline(title, 80)}${labels.length > 0 ? ` [${inline(labels.join(", "), 60)}]` : ""}`;
    return { rank, updatedAt, cells: [`#${number}`, need, plural(comments, "comment"), ago(updatedAt), about] };
  });
  return board({ repository, me, noun: "issue", label, page, rows, limit, budget });
}

interface Board {
  repository: Repository;
  me: string | undefined;
  noun: string;
  label?: string;
  page: Page<unknown>;
  rows: Row[];
  limit: number;
  budget: number;
}

function board({ repository, me, noun, label, page: { total }, rows, limit, budget }: Board): ToolOutput {
  const shown = rows.sort((left, right) => left.rank - right.rank || right.updatedAt - left.updatedAt).slice(0, limit);
  const known = total ?? rows.length;
  const atLeast = total === undefined ? "at least " : "";
  const count = `${atLeast}${plural(known, `open ${noun}`)}`;
  const order = me ? `what needs ${inline(me)} first` : "the latest first, since there is no token to say who you are";
  const unread = known > rows.length || total === undefined ? ` Only the latest ${MOST_READ} were ranked.` : "";
  const lines = [
    `${repository.name} has ${count}${label ? ` labelled ${inline(label)}` : ""}. Everybody's are shown, ${order}. Left out: ${atLeast}${known - shown.length}.${unread}`,
    ...(shown.length > 0 ? columns(shown.map(({ cells }) => cells)).split("\n") : []),
  ];
  return {
    text: within(lines, budget),
    outcome: count,
    details: { counts: { entries: known }, hasMore: known > shown.length },
  };
}

export async function labels({ forge, name }: Repository, _input: object, budget: number): Promise<ToolOutput> {
  const all = (await forge.labels()).sort((left, right) => right.open - left.open);
  const rows = all.map((label) => [inline(label.name, 60), `${label.open} open`, inline(label.description, 80)]);
  const lines = rows.length > 0 ? columns(rows).split("\n") : [`${name} has no labels.`];
  return { text: within(lines, budget), outcome: plural(all.length, "label") };
}
