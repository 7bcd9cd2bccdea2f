// The design system. Its classes for layout and text are in ../theme/base.css, and its variables in tokens.css.
import "./kit.css";

export { type Host, type Place, type Ui, UiContext, useUi } from "./context.ts";
export { Button, Field, Link, Tabs } from "./controls.tsx";
export { Dialog } from "./dialog.tsx";
export { type Action, type Loaded, useAction, useDraft, useLoad } from "./hooks.ts";
export { Icon, type IconName } from "./icon.tsx";
export { Await, Badge, Empty, Failure, Loading, Notice, type Tone } from "./states.tsx";
export { capitalised } from "./text.ts";
