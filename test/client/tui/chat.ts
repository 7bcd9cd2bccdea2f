import { type HarnessOptions, startHearth, until } from "../../support/index.ts";

/** Two lines that a busy program reads at once look like an unmarked paste. No paste holds this key, which changes nothing. */
const END_OF_LINE = "\x05";

export async function openChat(h, args: string[] = [], options = {}) {
  const terminal = h.terminal(args, options);
  await terminal.waitFor("/help");
  return Object.assign(terminal, {
    send(text: string) {
      terminal.type(`${END_OF_LINE}${text}\r`);
    },
    /** Waits until the screen itself, whatever is in the scrollback, no longer shows the text. */
    waitUntilGone: (text: string) => until(() => !terminal.visible().includes(text)),
  });
}

export async function startChat(options: HarnessOptions & { args?: string[]; columns?: number; rows?: number } = {}) {
  const { args, columns, rows, ...rest } = options;
  const h = await startHearth(rest);
  return { h, model: h.model, terminal: await openChat(h, args, { columns, rows }) };
}

export function timesIn(screen: string, text: string): number {
  return screen.split(text).length - 1;
}
