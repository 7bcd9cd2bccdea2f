import type { ComponentChildren, JSX, Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PagedSession } from "../../core/paged-session.ts";
import type { Entry } from "../../core/view/view.ts";
import { Button, Notice, useAction } from "../kit/index.ts";

/** No more entries than this are ever in the document. */
const WINDOW = 150;
const STEP = 50;
const NEAR_PX = 300;
const AT_END_PX = 24;

export interface ScrollerHandle {
  toEnd(): void;
}

interface ScrollerProps {
  paged: PagedSession;
  handle: Ref<ScrollerHandle>;
  draw(entry: Entry): ComponentChildren;
  /** What follows the last entry. */
  children: ComponentChildren;
}

/** A window on the transcript. It follows the end until the reader leaves it, and then holds the reader's place. */
export function Scroller({ paged, handle, draw, children }: ScrollerProps): JSX.Element {
  const box = useRef<HTMLElement>(null);
  // An entry's id is its index less `prepended`, so it outlasts the loading of an earlier page.
  const place = useRef<{ prepended: number; from?: number; anchor?: { id: string; top: number }; set: number }>({
    prepended: 0,
    set: 0,
  }).current;
  const [, redraw] = useState({});
  const loading = useAction();
  const entries = paged.view.history?.entries ?? [];
  const lastStart = Math.max(0, entries.length - WINDOW);
  const start = place.from === undefined ? lastStart : Math.max(0, place.from + place.prepended);
  const hasEarlier = start > 0 || paged.hasEarlier;
  const hasLater = start < lastStart;

  const moveTo = (from: number | undefined): void => {
    if (from === place.from) return;
    place.from = from;
    redraw({});
  };
  const mark = (): void => {
    const top = box.current?.scrollTop ?? 0;
    const rows = Array.from(box.current?.querySelectorAll<HTMLElement>("[data-entry]") ?? []);
    const row = rows.find(({ offsetTop }) => offsetTop > top) ?? rows.findLast(({ offsetHeight }) => offsetHeight);
    place.anchor = row && { id: row.dataset.entry ?? "", top: row.offsetTop };
  };
  const hold = (): void => {
    mark();
    moveTo(start - place.prepended);
  };
  const settle = (): void => {
    const element = box.current;
    if (!element) return;
    // A scroll's event comes a frame late, and a drawing in between must not take the reader back to the end.
    const { scrollTop, scrollHeight, clientHeight } = element;
    const isLeavingEnd = scrollTop < place.set && scrollHeight - scrollTop - clientHeight >= AT_END_PX;
    if (place.from === undefined && isLeavingEnd) return;
    const { anchor } = place;
    const row = anchor && element.querySelector<HTMLElement>(`[data-entry="${anchor.id}"]`);
    if (place.from === undefined) element.scrollTop = element.scrollHeight;
    else if (row && row.offsetTop !== anchor.top) {
      element.scrollTop = place.set + row.offsetTop - anchor.top;
      anchor.top = row.offsetTop;
    } else return;
    place.set = element.scrollTop;
  };
  const earlier = (): Promise<void> =>
    loading.run(async () => {
      hold();
      const first = start - place.prepended;
      if (start === 0) {
        const before = entries;
        await paged.loadEarlier();
        place.prepended += (paged.view.history?.entries.length ?? 0) - before.length;
      }
      if (place.from !== undefined) moveTo(Math.max(first - STEP, -place.prepended));
    });
  const later = (): void => {
    mark();
    moveTo(Math.min(start + STEP, lastStart) - place.prepended);
  };
  const onScroll = (): void => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = box.current ?? {};
    const moved = scrollTop - place.set;
    if (moved === 0) return;
    place.set = scrollTop;
    const below = scrollHeight - scrollTop - clientHeight;
    if (below < AT_END_PX && !hasLater) return moveTo(undefined);
    if (moved > 0 && place.from === undefined) return;
    hold();
    if (moved < 0 && scrollTop < NEAR_PX && hasEarlier && !loading.error) void earlier();
    else if (moved > 0 && below < NEAR_PX && hasLater) later();
  };

  useImperativeHandle(handle, () => ({ toEnd: () => moveTo(undefined) }), []);
  useLayoutEffect(settle);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(settle);
    for (const element of [box.current, box.current?.firstElementChild]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  // What the reader unfolds must not be scrolled away from under the pointer.
  const onUnfold = ({ target }: Event): void => {
    const element = box.current;
    if (!element || !(target as Element).closest("[aria-expanded=false].fold-head")) return;
    hold();
    requestAnimationFrame(() => {
      if (element.scrollHeight - element.scrollTop - element.clientHeight < AT_END_PX && !hasLater) moveTo(undefined);
    });
  };

  return (
    <div class="scroller">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the conversation must scroll by keyboard too. */}
      <section ref={box} aria-label="Conversation" tabIndex={0} onScroll={onScroll} onClickCapture={onUnfold}>
        <div class="transcript">
          <Notice tone="danger">{loading.error}</Notice>
          {hasEarlier && (
            <Button kind="quiet" icon={loading.isBusy ? "spinner" : undefined} onClick={earlier}>
              Show earlier
            </Button>
          )}
          {entries.slice(start, start + WINDOW).map((entry, index) => {
            const id = start + index - place.prepended;
            return (
              <div key={id} data-entry={id} class={`entry entry-${entry.type.replace(".", "-")}`}>
                {draw(entry)}
              </div>
            );
          })}
          {hasLater ? (
            <Button kind="quiet" onClick={later}>
              Show later
            </Button>
          ) : (
            children
          )}
        </div>
      </section>
      {place.from !== undefined && <Button icon="down" label="Go to the latest" onClick={() => moveTo(undefined)} />}
    </div>
  );
}
