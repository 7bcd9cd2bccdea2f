import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Image } from "../../../protocol/content/content.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { printableLine } from "../../display/printable.ts";
import { Button, Icon, Notice, useUi } from "../kit/index.ts";
import "./compose.css";
import { IMAGE_TYPES, Picture, withImages } from "./images.tsx";

interface PromptBoxProps {
  label: string;
  placeholder: string;
  text: string;
  onText(text: string): void;
  images: Image[];
  onImages(images: Image[]): void;
  /** Called for Enter. Without it, or on a touch screen, Enter begins a new line. */
  onEnter?(): void;
  /** The controls under the text. */
  children?: ComponentChildren;
}

/** Text with images, which are picked, pasted or dropped. */
export function PromptBox(props: PromptBoxProps): JSX.Element {
  const { label, placeholder, text, onText, images, onImages, onEnter, children } = props;
  const { attached } = useUi();
  const picker = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<string>();
  const attach = (event: Event, files: FileList | null | undefined): void => {
    if (!files?.length) return;
    event.preventDefault();
    setError(undefined);
    withImages(images, Array.from(files)).then(onImages, (failure) => setError(messageOf(failure)));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!onEnter || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    onEnter();
  };
  return (
    <>
      <Notice tone="danger">{error}</Notice>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the button that attaches an image does what a drop does. */}
      <div
        class="prompt-box"
        onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => attach(event, event.dataTransfer?.files)}
      >
        {attached?.items[0] && (
          <ul class="row wrap" aria-label="Attached">
            {attached.items.map((item) => (
              <li key={item.name} class="attached">
                <Icon name="file" />
                <span class="clip">{printableLine(item.name)}</span>
                <Button
                  kind="quiet"
                  isCompact
                  icon="close"
                  label={`Remove ${printableLine(item.name)}`}
                  onClick={() => attached.remove([item])}
                />
              </li>
            ))}
          </ul>
        )}
        {images.length > 0 && (
          <ul class="row wrap">
            {images.map((image, index) => (
              <li key={index}>
                <Picture image={image} label={`Attached image ${index + 1}`} />
                <Button
                  isCompact
                  icon="close"
                  label={`Remove image ${index + 1}`}
                  onClick={() => onImages(images.toSpliced(index, 1))}
                />
              </li>
            ))}
          </ul>
        )}
        <textarea
          aria-label={label}
          placeholder={placeholder}
          value={text}
          onInput={(event) => onText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => attach(event, event.clipboardData?.files)}
        />
        <div class="prompt-controls">
          <Button kind="quiet" isCompact icon="image" label="Attach an image" onClick={() => picker.current?.click()} />
          {children}
        </div>
        <input
          ref={picker}
          type="file"
          accept={IMAGE_TYPES.join()}
          multiple
          hidden
          onChange={(event) => {
            attach(event, event.currentTarget.files);
            event.currentTarget.value = "";
          }}
        />
      </div>
    </>
  );
}
