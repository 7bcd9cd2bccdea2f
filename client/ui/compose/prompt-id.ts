import type { Host } from "../kit/index.ts";

const PREFIX = "ui-";

/**
 * Runs `send` with an `id` for the prompt. Until a send succeeds the same prompt gets the same `id`, after a reload
 * too, so that one whose answer was lost is not run twice.
 */
export async function sendOnce(
  host: Host,
  key: string,
  prompt: string,
  send: (id: string) => Promise<unknown>,
): Promise<void> {
  const [earlier, ...lines] = host.loadDraft(`sending:${key}`).split("\n");
  // `randomUUID` is absent behind a tunnel that has no TLS.
  const fresh = PREFIX + crypto.getRandomValues(new Uint32Array(4)).join("-");
  const id = earlier && lines.join("\n") === prompt ? earlier : fresh;
  host.saveDraft(`sending:${key}`, `${id}\n${prompt}`);
  await send(id);
  host.saveDraft(`sending:${key}`, "");
}

export function isOwnPrompt(id: string | undefined): id is string {
  return id?.startsWith(PREFIX) === true;
}
