import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Image } from "../../../protocol/content/content.ts";
import { LARGEST_IMAGE, TOO_LARGE } from "../../../protocol/limits.ts";

export const IMAGE_TYPES: Image["mediaType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_IMAGES = 20;

const attached = new Map<string, Image[]>();

/** A draft's images. They outlive the component, but are too large for the host to keep through a reload. */
export function useImages(key: string): [Image[], (images: Image[]) => void] {
  const [, redraw] = useState({});
  const setImages = (images: Image[]): void => {
    attached.set(key, images);
    redraw({});
  };
  return [attached.get(key) ?? [], setImages];
}

export function Picture({ image, label }: { image: Image; label: string }): JSX.Element {
  return useMemo(
    () => <img class="picture" alt={label} src={`data:${image.mediaType};base64,${image.data}`} />,
    [image, label],
  );
}

/** The daemon judges an image's bytes and size when the prompt is sent. */
export async function withImages(images: Image[], files: File[]): Promise<Image[]> {
  if (images.length + files.length > MOST_IMAGES) throw new Error(`A prompt takes at most ${MOST_IMAGES} images.`);
  return [...images, ...(await Promise.all(files.map(imageOf)))];
}

async function imageOf(file: File): Promise<Image> {
  const mediaType = IMAGE_TYPES.find((type) => type === file.type);
  if (!mediaType) throw new Error(`${file.name} cannot be attached: it is no PNG, JPEG, GIF or WebP image.`);
  if (file.size > LARGEST_IMAGE) throw new Error(`${file.name} cannot be attached: ${TOO_LARGE}.`);
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  return { mediaType, data: String(reader.result).replace(/^[^,]*,/, "") };
}
