const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
/** A long paste comes in several reads, each this soon after the one before. */
const SAME_PASTE_MS = 50;

export function isPaste(key: string): boolean {
  return key.startsWith(PASTE_START);
}

/**
 * Some terminals do not mark a paste, and each of its lines would be sent as a prompt. Nobody types on after Enter
 * within one read, so such a read is passed on as a paste.
 */
export function markingPastes(press: (key: string) => void): (key: string) => void {
  const read: string[] = [];
  let pastedAt = 0;
  const passOn = (): void => {
    const keys = read.splice(0);
    const text = keys.join("");
    const goesOn = keys.length > 1 && Date.now() - pastedAt < SAME_PASTE_MS;
    const isPasted = !/[^\P{Cc}\t\r\n]/u.test(text) && (goesOn || /\r[^\r]/.test(text));
    for (const key of isPasted ? [PASTE_START + text + PASTE_END] : keys) press(key);
    if (isPasted) pastedAt = Date.now();
  };
  return (key) => {
    if (read.push(key) === 1) queueMicrotask(passOn);
  };
}

export function changePaste(key: string, change: (text: string) => string): string {
  return isPaste(key) ? PASTE_START + change(key.slice(PASTE_START.length, -PASTE_END.length)) + PASTE_END : key;
}
