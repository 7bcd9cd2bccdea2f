import type { Image } from "../../../protocol/content/content.ts";
import { longestSide } from "../../../protocol/content/image.ts";
import { plural } from "../../../protocol/text.ts";
import type { Message } from "../../providers/common/provider.ts";
import { growingHistory } from "../history/growing.ts";
import { resultsOf } from "../history/results.ts";
import type { ModelContext } from "./ask.ts";

/** Claude takes more images than this in a request only if no side of any is over `SHORT_SIDE` pixels. */
const MOST_OF_ANY_SIZE = 20;
const SHORT_SIDE = 2000;

/**
 * Leaves the oldest images out of later requests if Claude would refuse them all together. About half go at once,
 * because each such change costs the cache and the earlier thinking.
 */
export function keepImagesWithinLimit({ transcript, binding, settings, contextWindow = 0 }: ModelContext): void {
  const attached = transcript.all("user.message").reduce((sum, { images }) => sum + (images?.length ?? 0), 0);
  const logged = attached + resultsOf(transcript).images;
  if (logged <= MOST_OF_ANY_SIZE || !/claude/i.test(settings.model)) return;
  const messages = growingHistory(transcript, binding);
  const images = messages.flatMap(imagesOf);
  const mostSmall = contextWindow > 200_000 ? 600 : 100;
  const hasLarge = images.length > MOST_OF_ANY_SIZE && images.some((image) => longestSide(image) > SHORT_SIDE);
  const most = hasLarge ? MOST_OF_ANY_SIZE : mostSmall;
  if (images.length <= most) return;

  const unseen = messages.slice(-1).flatMap(imagesOf).length;
  const keptImages = Math.min(most, Math.max(most / 2, unseen));
  const text =
    `${settings.model} takes ${most} images in a request${hasLarge ? ` when one is over ${SHORT_SIDE} pixels a side` : ""}, ` +
    `so it no longer sees the oldest ${plural(images.length - keptImages, "image")}. Attach again any that it needs.`;
  transcript.append(
    { type: "history.repaired", dropped: "images", keptImages },
    { type: "notice", level: "warning", text },
  );
}

function imagesOf(message: Message): Image[] {
  if (message.role !== "user") return [];
  return message.parts.flatMap((part) =>
    part.type === "image" ? part.image : part.type === "result" ? part.images : [],
  );
}
