import type * as z from "zod";
import type { Quirks } from "../../../protocol/settings/provider-profile.ts";

/** What a server says of one model. A field is absent where the server does not say. */
export interface LocalModel {
  name: string;
  /** Other names that the server knows the model by. */
  aliases?: string[];
  hasTools?: boolean;
  isLoaded?: boolean;
  /** The server only passes its requests on to a cloud. */
  isRemote?: boolean;
  /** The server answers with this model, whatever name is asked for. */
  isOnlyModel?: boolean;
  /** The most tokens that a request and its reply can take. */
  window?: number;
  /** Set where each request names its window: the one to ask for while the user has chosen none. */
  usualWindow?: number;
  quirks?: Quirks;
}

/** A GET, or with a body a POST. Nothing comes back if the server lacks the route, or answers in another shape. */
export type Ask = <Answer>(path: string, shape: z.ZodType<Answer>, body?: object) => Promise<Answer | undefined>;

/** A program that serves models on the user's own machine. */
export interface LocalServer {
  label: string;
  /** The advice for a server that is not running, one that has no model with tools, and a window that is too small. */
  toStart: string;
  toInstall: string;
  toWiden: string;
  /**
   * The models, best first, or nothing if another program answers there. If `wanted` is among them, the others may
   * lack their details.
   */
  models(ask: Ask, wanted?: string): Promise<LocalModel[] | undefined>;
}

export function isNamed({ name, aliases = [] }: LocalModel, wanted: string | undefined): boolean {
  return wanted !== undefined && [name, ...aliases].some((each) => each.toLowerCase() === wanted.toLowerCase());
}
