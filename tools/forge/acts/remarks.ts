import { type Plan, ToolError, type ToolOutput } from "../../tool.ts";
import type { Remark, Subject } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import { inline, placeOf } from "../reports/text.ts";
import type { ForgeHost } from "../repository/host.ts";
import type { Repository } from "../repository/repository.ts";
import { pullOf } from "../repository/subjects.ts";
import { isSameText, once, planOf, receipt } from "./publish.ts";

/** The same words again within this time are taken for a second try. */
const REPEAT_MS = 3_600_000;
const MOST_LOOKED_AT = 50;

export function issueCreate(
  repository: Repository,
  { title, body = "", labels = [] }: { title: string; body?: string; labels?: string[] },
  { signal }: ForgeHost,
): Plan {
  const { forge, name } = repository;
  return planOf("issue_create", repository, {
    body,
    summary: `open an issue on ${name}: ${title}`,
    lines: [...(labels.length > 0 ? [`Labels: ${labels.join(", ")}`, ""] : []), title, "", body],
    async execute() {
      const look = async () => {
        const { items } = await forge.issues(MOST_LOOKED_AT, { author: await forge.me() });
        return items.find((issue) => isSameText(issue.title, title) && isSameText(issue.body, body));
      };
      const send = async () => forge.issue(await forge.createIssue({ title, body, labels }));
      const { found, wasThere } = await once({ look, send }, signal);
      const text = `${wasThere ? "Nothing was sent: this is open already, as" : "Opened"} #${found.number} ${inline(found.title)}.`;
      const held = found.labels.map((label) => label.toLowerCase());
      return receipt(text, `#${found.number}`, found.url, [
        !isSameText(found.title, title) && "title",
        !isSameText(found.body, body) && "body",
        labels.some((label) => !held.includes(label.toLowerCase())) && "labels",
      ]);
    },
  });
}

export function issueComment(
  repository: Repository,
  { number, body, pr }: { number: number; body: string; pr?: boolean },
  host: ForgeHost,
): Plan {
  const { forge, name } = repository;
  const subject: Subject = { kind: pr ? "pull" : "issue", number };
  return planOf("issue_comment", repository, {
    body,
    summary: `comment on ${pr ? "pull request " : "#"}${number} of ${name}`,
    lines: [body],
    execute: () =>
      post(repository, host, {
        number,
        body,
        read: () => forge.remarks(subject),
        send: () => forge.comment(subject, body),
      }),
  });
}

export async function prThread(
  repository: Repository,
  { number: given, thread: id, body, resolve }: { number?: number; thread: string; body?: string; resolve?: boolean },
  host: ForgeHost,
): Promise<Plan> {
  const { forge, name } = repository;
  if (!body && !resolve) throw new ToolError("Give a body to reply with, or resolve, or both.");
  const { number } = await pullOf(repository, given);
  const read = async () => {
    const threads = await forge.threads(number);
    const thread = threads.find((each) => each.id === id);
    if (thread) return thread;
    throw new ToolError(
      `#${number} has no thread ${inline(id)}. Its threads are: ${threads.map((each) => each.id).join(", ") || "none"}.`,
    );
  };
  const thread = await read();
  return planOf("pr_thread", repository, {
    body,
    summary: `${[body && "reply to", resolve && "resolve"].filter(Boolean).join(" and ")} a thread of #${number} on ${name}`,
    lines: [
      `${placeOf(thread) ?? "Thread"}: ${inline(thread.remarks[0]?.body ?? "", 200)}`,
      ...(body ? ["", body] : []),
    ],
    async execute() {
      const remarks = async () => (await read()).remarks;
      const reply = body
        ? await post(repository, host, { number, body, read: remarks, send: () => forge.reply(number, thread, body) })
        : undefined;
      if (reply && !resolve) return reply;
      const look = async () => ((await read()).isResolved ? "resolved" : undefined);
      const send = () => forge.resolve(number, thread).then(async () => (await look()) ?? "open");
      const state = await once({ look, send }, host.signal).then(
        ({ found }) => found,
        (error: unknown) => (error instanceof ToolError ? `open. ${error.message}` : Promise.reject(error)),
      );
      const text = [reply?.text, `Read back, the thread is ${state.replace(/\.?$/, ".")}`].filter(Boolean).join("\n");
      return {
        ok: reply?.ok !== false && state === "resolved",
        text,
        outcome: state === "resolved" ? state : "not resolved",
      };
    },
  });
}

interface Post {
  number: number;
  body: string;
  read(): Promise<Remark[]>;
  send(): Promise<string>;
}

async function post(
  { forge, name }: Repository,
  { forges, signal }: ForgeHost,
  { number, body, read, send }: Post,
): Promise<ToolOutput> {
  const place = `${name}#${number}`;
  const look = async (): Promise<Remark | undefined> => {
    const [me, remarks] = await Promise.all([forge.me(), read()]);
    const isRecent = (remark: Remark): boolean => remark === remarks.at(-1) || Date.now() - remark.at < REPEAT_MS;
    return remarks.findLast((remark) => remark.author === me && isSameText(remark.body, body) && isRecent(remark));
  };
  const sendAndRead = async (): Promise<Remark> => {
    await forges.posting(place, body);
    const id = await send();
    const posted = (await read()).find((remark) => remark.id === id);
    if (posted) return posted;
    throw new ForgeError("unsure", `${name} took the comment, and does not list it.`);
  };
  const { found, wasThere } = await once({ look, send: sendAndRead }, signal);
  if (!wasThere) await forges.posting(place, body, found.id);
  const text = wasThere ? `Nothing was sent: you have just said the same on #${number}.` : `Commented on #${number}.`;
  return receipt(text, wasThere ? "already there" : `#${number}`, found.url, [!isSameText(found.body, body) && "body"]);
}
