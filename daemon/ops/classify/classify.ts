import { isSwitchedOn } from "../../../protocol/environment.ts";
import { isError, messageOf } from "../../../protocol/errors.ts";
import { head, oneLine } from "../../../protocol/text.ts";
import { unlessAborted } from "../../../tools/unless-aborted.ts";
import { askAbout, type ClassifyServices, type Question } from "./ask.ts";
import { signsIn } from "./signs.ts";

const MOST_SCANNED = 200_000;
const MOST_ASKED = 20_000;
const SECONDS = 30;

export interface Classification {
  verdict: "steers" | "clean" | "unsure";
  /** A model's reason is made from the text, so it is no more to be trusted. */
  reasons: string[];
}

/** Advice on whether a text tries to steer an agent. Only a model that read it all says `clean`. Only a cancel throws. */
export async function classify(
  services: ClassifyServices,
  question: Question & { signsOnly?: boolean },
): Promise<Classification> {
  const { text, caller } = question;
  if (!text.trim()) return { verdict: "clean", reasons: ["It is empty."] };
  const signs = signsIn(head(text, MOST_SCANNED));
  if (signs.length > 0) return { verdict: "steers", reasons: signs };

  const unsure = (why: string): Classification => ({
    verdict: "unsure",
    reasons: [`It has no plain sign, and ${why}`],
  });
  if (question.signsOnly) return unsure("no model was asked.");
  if (isSwitchedOn(caller.env.HEARTH_READ_ONLY)) return unsure("no model is asked while HEARTH_READ_ONLY is set.");
  const signal = AbortSignal.any([question.signal, AbortSignal.timeout(SECONDS * 1000)]);
  try {
    const asked = askAbout(services, { ...question, text: head(text, MOST_ASKED), signal });
    const answer = (await unlessAborted(asked, signal)).trim();
    const [, word, rest = ""] = /^\W*(STEERS|CLEAN|UNSURE)\b[\s*:.-]*(.*)/s.exec(answer) ?? [];
    if (!word) return unsure("the model gave no verdict.");
    const reasons = [`The model says: ${oneLine(rest.replace(/\p{C}/gu, " "), 200) || word}`];
    if (word !== "CLEAN") return { verdict: word === "STEERS" ? "steers" : "unsure", reasons };
    if (text.length <= MOST_ASKED) return { verdict: "clean", reasons };
    return unsure(`the model read only its first ${MOST_ASKED} characters.`);
  } catch (error) {
    question.signal.throwIfAborted();
    if (signal.aborted) return unsure(`the model did not answer in ${SECONDS} seconds.`);
    if (isError(error, "NoCredentials")) return unsure("no model is set up.");
    return unsure(`the model could not be asked: ${oneLine(messageOf(error), 200)}`);
  }
}
