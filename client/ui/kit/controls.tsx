import type { ComponentChildren, ComponentProps, JSX } from "preact";
import { useId } from "preact/hooks";
import { type Place, useUi } from "./context.ts";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  kind?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** Names a button that has only an icon. */
  label?: string;
  isCompact?: boolean;
  type?: "button" | "submit";
  disabled?: boolean;
  title?: string;
  "aria-pressed"?: boolean;
  "aria-expanded"?: boolean;
  onClick?(): void;
  children?: ComponentChildren;
}

export function Button({ kind, icon, label, isCompact, onClick, children, ...rest }: ButtonProps): JSX.Element {
  const classes = ["button", kind, isCompact && "compact", !children && "icon-only"].filter(Boolean).join(" ");
  return (
    <button type="button" class={classes} aria-label={label} title={label} onClick={() => onClick?.()} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface LinkProps {
  to: Place;
  class?: string;
  isCurrent?: boolean;
  children: ComponentChildren;
}

export function Link({ to, isCurrent, ...rest }: LinkProps): JSX.Element {
  const { host } = useUi();
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    host.navigate(to);
  };
  return <a href={host.linkTo(to)} aria-current={isCurrent ? "page" : undefined} onClick={follow} {...rest} />;
}

interface FieldProps extends Pick<ComponentProps<"input">, "placeholder" | "required" | "min" | "max" | "step"> {
  label: string;
  value: string;
  onInput(value: string): void;
  hint?: string;
  type?: "text" | "number" | "datetime-local";
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a choice among these values, each with its name. */
  options?: Record<string, string>;
  /** Offered while typing. Any other value will do too. */
  suggestions?: string[];
  isCode?: boolean;
  autofocus?: boolean;
}

export function Field(props: FieldProps): JSX.Element {
  const { label, hint, rows, options, suggestions, isCode, onInput, type, ...rest } = props;
  const id = useId();
  const shared = {
    ...rest,
    id,
    class: isCode ? "input mono" : "input",
    spellcheck: !isCode,
    "aria-describedby": hint && `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...shared}>
          {Object.entries(options).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...shared} rows={rows} />
      ) : type === "number" ? (
        <input {...shared} type="number" />
      ) : type === "datetime-local" ? (
        <input {...shared} type="datetime-local" />
      ) : (
        <input {...shared} type="text" autocomplete="off" list={`${id}-list`} />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}

interface TabsProps<Value extends string> {
  label: string;
  /** Each value with its name. */
  options: Record<Value, string>;
  value: Value;
  onChange(value: Value): void;
}

/** One choice among a few, all in sight. Tabs that lead to other places are `Link`s in a `nav` of class `tabs`. */
export function Tabs<Value extends string>({ label, options, value, onChange }: TabsProps<Value>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={label}>
      {(Object.keys(options) as Value[]).map((each) => (
        <button key={each} type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
          {options[each]}
        </button>
      ))}
    </fieldset>
  );
}
