import { errorStyle } from "./output.ts";

const CLEAR_LINE = "\r\x1b[K";
const TICK_MS = 250;

/** Counts down to a retry on the terminal's last line. The function that it returns wipes that line. */
export function startCountdown(until: number): () => void {
  const draw = (): void => {
    const seconds = Math.ceil((until - Date.now()) / 1000);
    const text = seconds > 0 ? `Retrying in ${seconds}s…` : "Retrying…";
    process.stderr.write(CLEAR_LINE + errorStyle.dim(text));
    if (seconds <= 0) clearInterval(timer);
  };
  const timer = setInterval(draw, TICK_MS).unref();
  draw();
  return () => {
    clearInterval(timer);
    process.stderr.write(CLEAR_LINE);
  };
}
