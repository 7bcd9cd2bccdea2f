import type { ComponentChildren, JSX } from "preact";
import { Button } from "./controls.tsx";
import type { Loaded } from "./hooks.ts";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "neutral" | "accent" | "ok" | "warn" | "danger";

interface Toned {
  tone?: Tone;
  icon?: IconName;
  children?: ComponentChildren;
}

export function Badge({ tone = "neutral", icon, children }: Toned): JSX.Element {
  return (
    <span class={`badge tone-${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

/** A remark in the flow of a view. Without children it is nothing, so an error that may be absent can be passed. */
export function Notice({ tone = "neutral", icon, children }: Toned): JSX.Element | null {
  if (!children) return null;
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon name={icon ?? (tone === "danger" || tone === "warn" ? "alert" : "info")} />
      <div class="grow lines">{children}</div>
    </div>
  );
}

export function Empty({ icon = "inbox", title, children }: Omit<Toned, "tone"> & { title: string }): JSX.Element {
  return (
    <div class="state">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }): JSX.Element {
  return (
    <div class="state" role="status">
      <Icon name="spinner" />
      {label}…
    </div>
  );
}

export function Failure({ error, onRetry }: { error: string; onRetry?(): void }): JSX.Element {
  return (
    <div class="state" role="alert">
      <Icon name="alert" />
      <strong>This could not be loaded</strong>
      <div class="lines">{error}</div>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}

interface AwaitProps<Data> {
  loaded: Loaded<Data>;
  children(data: Data): ComponentChildren;
}

/** What `useLoad` gave, in whichever state it is. Data that could not be loaded again stays, under the error. */
export function Await<Data>({ loaded: { data, error, reload }, children }: AwaitProps<Data>): JSX.Element {
  if (data === undefined) return error ? <Failure error={error} onRetry={reload} /> : <Loading />;
  return (
    <>
      <Notice tone="danger">{error}</Notice>
      {children(data)}
    </>
  );
}
