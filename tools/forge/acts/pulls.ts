import { type Plan, ToolError } from "../../tool.ts";
import type { Pull, PullEdit } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
import { pullLine } from "../reports/pr.ts";
import type { ForgeHost } from "../repository/host.ts";
import type { Repository } from "../repository/repository.ts";
import { localBranch, localDrift, openPullFrom, pullOf } from "../repository/subjects.ts";
import { isSameText, once, planOf, receipt } from "./publish.ts";

/** GitLab and Gitea mark a draft in its title. */
const DRAFT_MARK = /^\s*(\[?(draft|wip)\]?:?\s+)+/i;

interface NewPull {
  title: string;
  body?: string;
  branch?: string;
  base?: string;
  draft?: boolean;
}

export async function prCreate(repository: Repository, input: NewPull, host: ForgeHost): Promise<Plan> {
  const { forge, name, local } = repository;
  const { title, body = "", draft: isDraft = false } = input;
  const branch = input.branch ?? localBranch(repository, "Give the branch.");
  const base = input.base ?? (await forge.repository()).defaultBranch;
  const fork = local?.fork;
  if (branch === base && !fork)
    throw new ToolError(`${branch} is the base itself. Make a branch for the work, and push that.`);
  const source = (await repository.openFork?.()) ?? repository;
  const head = await source.forge.commitOf(branch).catch(nothingIf("notFound", "refused"));
  if (!head) throw new ToolError(`${source.name} has no branch ${branch}. Push it first.`);
  return planOf("pr_create", repository, {
    body,
    summary: `open a pull request on ${name}: ${title}`,
    lines: [
      `${isDraft ? "A draft from" : "From"} ${fork ? `${fork}:` : ""}${branch} into ${base}`,
      "",
      title,
      "",
      body,
    ],
    async execute() {
      const { found, wasThere } = await once(
        {
          look: () => openPullFrom(repository, branch).then((open) => open && forge.pull(open.number)),
          send: async () => forge.pull(await forge.createPull({ title, body, branch, fork, base, isDraft })),
        },
        host.signal,
      );
      const lines = [
        wasThere
          ? `Nothing was sent: ${branch} has ${pullLine(found)} already. pr-edit changes it.`
          : `Opened ${pullLine(found)}.`,
        ...(await localDrift(repository, branch, found.head)),
        `To be woken by its checks and reviews, watch pull request ${found.number}.`,
      ];
      return receipt(lines.join("\n"), `#${found.number}`, found.url, unlike(found, { title, body, base }));
    },
  });
}

export async function prEdit(
  repository: Repository,
  {
    number,
    draft: isDraft,
    title,
    body,
    base,
    state,
  }: Omit<PullEdit, "isDraft"> & { number?: number; draft?: boolean },
  { signal }: ForgeHost,
): Promise<Plan> {
  const { forge, name } = repository;
  const edit: PullEdit = { title, body, base, isDraft, state };
  const fields = Object.entries({ title, base, draft: isDraft, state, body }).filter(
    ([, value]) => value !== undefined,
  );
  if (fields.length === 0) throw new ToolError("Give what is to change: title, body, base, draft or state.");
  const pull = await pullOf(repository, number);
  return planOf("pr_edit", repository, {
    body,
    summary: `edit pull request ${pull.number} on ${name}`,
    lines: fields.map(([field, value]) => `${field}:${field === "body" ? "\n" : " "}${value}`),
    async execute() {
      const read = () => forge.pull(pull.number);
      const { found, wasThere } = await once(
        {
          look: () => read().then((now) => (unlike(now, edit).some(Boolean) ? undefined : now)),
          send: () => forge.editPull(pull.number, edit).then(read),
        },
        signal,
      );
      const text = wasThere
        ? `Nothing was sent: ${pullLine(found)} is like that already.`
        : `Edited ${pullLine(found)}.`;
      return receipt(text, `#${found.number}`, found.url, unlike(found, edit));
    },
  });
}

function unlike(pull: Pull, { title, body, base, isDraft, state }: PullEdit): (string | false)[] {
  return [
    title !== undefined && !isSameText(title.replace(DRAFT_MARK, ""), pull.title.replace(DRAFT_MARK, "")) && "title",
    body !== undefined && !isSameText(body, pull.body) && "body",
    base !== undefined && base !== pull.base && "base",
    isDraft !== undefined && isDraft !== pull.isDraft && "draft",
    state !== undefined && state !== pull.state && "state",
  ];
}
