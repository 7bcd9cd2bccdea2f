import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** Buttons go last, in an element of class `actions`. */
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. Escape closes it, and the focus then returns to where it was. */
export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} class="dialog" aria-labelledby={id} onCancel={onClose}>
      <div class="stack">
        <div class="row">
          <h2 id={id} class="grow">
            {title}
          </h2>
          <Button kind="quiet" icon="close" label="Close" isCompact onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}
