import * as z from "zod";
import type { AgentDefinition } from "../../../protocol/settings/profile.ts";

/** These only label a request. A list of the harmful ones could never be whole, since each gateway invents its own. */
const LABELS = ["http-referer", "x-title", "x-request-id", "x-correlation-id", "x-session-id"];
const OF_TRANSPORT = /^(host|connection|upgrade|expect|te|transfer-encoding|content-(length|type|encoding))$/i;

export const VARIABLE = /\$\{(\w+)\}/g;

export const WrittenHeaders = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no name for a header"),
  z.string().regex(/^[\t -~\x80-\xff]*$/, "has a character that cannot be sent"),
);
export type AgentHeaders = z.infer<typeof WrittenHeaders>;

/** Takes the headers' values out of a definition, which a session stores, and drops those that it may not set. */
export function splitHeaders(
  { headers: written = {}, headerNames: _names, ...agent }: AgentDefinition & { headers?: AgentHeaders },
  isVouchedFor: boolean,
): { agent: AgentDefinition; headers: AgentHeaders; refusals: string[] } {
  const headers: AgentHeaders = {};
  const refusals: string[] = [];
  for (const [name, value] of Object.entries(written)) {
    const isLabel = LABELS.includes(name.toLowerCase()) && !value.match(VARIABLE);
    if (OF_TRANSPORT.test(name)) refusals.push(`headers.${name}: not sent, since Hearth sets it itself`);
    else if (isVouchedFor || isLabel) headers[name] = value;
    else
      refusals.push(
        `headers.${name}: not sent, since a file that trust does not cover may set only ${LABELS.join(", ")}, with no variable`,
      );
  }
  const headerNames = Object.keys(headers);
  return { agent: headerNames.length > 0 ? { ...agent, headerNames } : agent, headers, refusals };
}
