import { ago, plural } from "../../../protocol/text.ts";
import type { ToolOutput } from "../../tool.ts";
import type { Repository } from "../repository/repository.ts";
import { inline, quoted, remarkText, within } from "./text.ts";

const COMMENT_ROOM = 4000;

export async function issue(
  { forge }: Repository,
  { number }: { number: number },
  budget: number,
): Promise<ToolOutput> {
  const { title, state, author, createdAt, url, labels, assignees, body } = await forge.issue(number);
  const [remarks, pulls] = await Promise.all([forge.remarks({ kind: "issue", number }), forge.linkedPulls(number)]);
  const opening = [
    `#${number} ${inline(title, 200)} (${state}, by ${inline(author)}, ${ago(createdAt)})`,
    url,
    `Labels: ${inline(labels.join(", "), 300) || "none"}. Assigned: ${inline(assignees.join(", ")) || "nobody"}.`,
    `Linked pull requests: ${pulls.map((pull) => `#${pull.number} ${inline(pull.title, 80)} (${pull.state})`).join("; ") || "none"}`,
    body.trim() ? quoted(`the issue, by ${author}`, body, Math.floor(budget / 2)) : "It has no description.",
  ];
  // Where not all fit, the latest comments say how things stand.
  const comments = remarks.map((remark) => remarkText(remark, COMMENT_ROOM));
  let room = budget - opening.join("\n").length - 400;
  const first =
    comments.findLastIndex(({ length }) => {
      room -= length + 1;
      return room < 0;
    }) + 1;
  const count = `${plural(remarks.length, "comment")}${first > 0 ? `, of which the first ${first} do not fit` : ""}.`;
  return {
    text: within([...opening, count, ...comments.slice(first)], budget),
    outcome: `#${number} ${state}`,
    details: { links: [{ url, title }], hasMore: first > 0 },
  };
}
