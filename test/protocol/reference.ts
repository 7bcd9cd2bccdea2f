// Renders docs/reference/protocol.md from the protocol's JSON Schema.
import { protocolSchema } from "../../protocol/methods/json-schema.ts";
import { table } from "../docs/markdown.ts";

const INTRODUCTION = `# Protocol

<!-- Generated from protocol/ by \`npm run generate\`. -->

To write a client in any language, speak JSON-RPC 2.0 on the socket that \`hearth daemon status --json\` names.
[protocol.schema.json](../protocol.schema.json) has all of this page as JSON Schema, and
[client/examples](../../client/examples) has two small clients.

A connection's first byte picks its framing. \`C\` or \`c\` means \`Content-Length\` headers, as in LSP. Anything else means
one message a line; split on \`\\n\` alone. Params go by name, and batch arrays are refused. A client may half-close: it
still gets its replies, and the events of a subscribed turn until that ends.

Later releases add methods, fields and event types, so ignore those that you do not know.

## A turn

1. \`initialize\`, with your environment.
2. \`session/create\`, then \`session/subscribe\`.
3. \`session/prompt\`, which returns a \`turnId\` as soon as the prompt is stored.
4. Read \`session/event\` notifications up to the \`turn.ended\` with that id. Answer each \`approval.requested\`.

If the connection is lost, connect again and subscribe with \`after\` set to the last \`seq\` that you saw. The notification
\`daemon/stopped\` comes before an orderly exit.`;

function typeOf(schema): string {
  if (schema.$ref) return schema.$ref.replace(/.*\/(\w+)$/, (_, name) => `[${name}](#${name.toLowerCase()})`);
  if ("const" in schema || schema.enum)
    return (schema.enum ?? [schema.const]).map((value) => `\`${value}\``).join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items)}`;
  if (schema.properties)
    return `{${fieldsOf(schema)
      .map(([name]) => name)
      .join(", ")}}`;
  return schema.type ?? "any";
}

function fieldsOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, field]) => [`\`${name}${required.includes(name) ? "" : "?"}\``, field]);
}

function fieldTable(heading: string, schema): string {
  if (schema.$ref) return `${heading}: ${typeOf(schema)}.`;
  const rows = fieldsOf(schema).map(([name, field]) => {
    const byDefault = "default" in field && `Default: \`${JSON.stringify(field.default)}\`.`;
    return [name, typeOf(field), [field.description, byDefault].filter(Boolean).join(" ")];
  });
  if (rows.some(([, , notes]) => notes)) return table([heading, "Type", "Notes"], rows);
  return rows.length > 0 ? `${heading}: ${rows.map(([name, type]) => `${name} (${type})`).join(", ")}.` : "";
}

function methodSection([name, { description, userOnly, params, result }]): string[] {
  return [
    `### ${name}`,
    description + (userOnly ? " Not for agents." : ""),
    fieldTable("Params", params),
    fieldTable("Result", result),
  ];
}

function eventSection([
  type,
  {
    properties: { type: _type, ...properties },
    ...schema
  },
]): string[] {
  return [`### ${type}`, schema.description, fieldTable("Fields", { ...schema, properties })];
}

/** The page of settings has the fields of these types. */
const SETTINGS = {
  SessionSettings: "Any of [the settings](settings.md) that a session may set.",
  ProviderProfile: "Any of [the provider keys](settings.md#provider-keys) and [quirks](settings.md#quirks).",
  Quirks: "Any of [the quirks](settings.md#quirks).",
};

function typeSection([name, schema]): string[] {
  if (name in SETTINGS) return [`### ${name}`, SETTINGS[name]];
  const variants = schema.oneOf?.map(
    (variant) =>
      `- ${fieldsOf(variant)
        .map(([field, type]) => `${field}: ${typeOf(type)}`)
        .join("; ")}`,
  );
  return [
    `### ${name}`,
    schema.description ?? "",
    variants ? `One of:\n\n${variants.join("\n")}` : fieldTable("Fields", schema),
  ];
}

export function protocolReference(): string {
  const { methods, callbacks, envelope, events, delta, clients, logProgress, errors, limits, $defs } = protocolSchema();
  const parts = [
    INTRODUCTION,
    "## Methods",
    ...Object.entries(methods).flatMap(methodSection),
    "## Requests from the daemon",
    ...Object.entries(callbacks).flatMap(methodSection),
    "## Events",
    "A `session/event` notification has a `type`, the fields of that type, and these:",
    fieldTable("Fields", envelope),
    ...Object.entries(events).flatMap(eventSection),
    "## Deltas",
    "`session/delta` notifications are live only. The event that follows them holds their whole text. A delta may end in half of a surrogate pair, so join them before decoding.",
    fieldTable("Fields", delta),
    "## Who is there",
    "A subscriber that is an `approver` gets a `session/clients` notification whenever another comes or goes.",
    fieldTable("Fields", clients),
    "## Progress",
    "While a `log/` method runs, its caller gets four `log/progress` notifications a second. To cancel it, disconnect.",
    fieldTable("Fields", logProgress),
    "## Types",
    ...Object.entries($defs).flatMap(typeSection),
    "## Errors",
    table(
      ["Code", "Name", "Meaning"],
      Object.entries(errors).map(([name, { code, meaning }]) => [code, name, meaning]),
    ),
    "## Limits",
    "`initialize` announces these, and [the daemon's page](daemon.md#limits) says what happens past each.",
    table(
      ["Limit", "Value"],
      Object.entries(limits).map(([name, value]) => [`\`${name}\``, value]),
    ),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
