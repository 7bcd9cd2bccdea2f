// A browser may hold a hidden tab's timers back for a minute, but it delivers the tab's messages at once.

const waiting = new Set<{ at: number; fire(): void }>();

/** Like `setTimeout`, but no later than the first `fireDue` after its time. Returns what cancels it. */
export function after(ms: number, act: () => void): () => void {
  const cancel = (): void => {
    clearTimeout(timer);
    waiting.delete(entry);
  };
  const fire = (): void => {
    cancel();
    act();
  };
  const entry = { at: performance.now() + ms, fire };
  const timer = setTimeout(fire, ms);
  waiting.add(entry);
  return cancel;
}

export function fireDue(): void {
  for (const { at, fire } of waiting) if (at <= performance.now()) fire();
}
