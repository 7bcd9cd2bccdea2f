// GitHub's published OpenAPI and GraphQL descriptions, as the judge of both Hearth and the mock.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import type { Json } from "../../support/script.ts";

const packages = new URL("../../../node_modules/@octokit/", import.meta.url);
const read = (path: string): Json => JSON.parse(readFileSync(new URL(path, packages), "utf8"));
const description = read("openapi/generated/api.github.com.json");
const graphql = createRequire(new URL("graphql-schema/", packages))("graphql");
let graphSchema: Json;

const ajv = addFormats(
  new Ajv({ strict: false, validateSchema: false, inlineRefs: false, logger: false, code: { optimize: false } }),
);
const validators = new Map<Json, Json>();
const added = new Set<string>();

function resolved(node: Json): Json {
  const steps = node?.$ref?.split("/").slice(1);
  return steps ? resolved(steps.reduce((at, step) => at[step], description)) : node;
}

/** OpenAPI 3.0 as JSON Schema. Only the parts that a route refers to reach Ajv. */
function converted(node: Json): Json {
  if (node.$ref) {
    const name = node.$ref.split("/").at(-1);
    if (!added.has(name)) added.add(name) && ajv.addSchema(converted(resolved(node)), name);
    return { $ref: name };
  }
  const { nullable, example, examples, ...schema } = node;
  for (const key of ["allOf", "anyOf", "oneOf"]) schema[key] &&= schema[key].map(converted);
  for (const key of ["items", "additionalProperties"])
    if (typeof schema[key] === "object") schema[key] = converted(schema[key]);
  schema.properties &&= Object.fromEntries(
    Object.entries(schema.properties).map(([key, each]) => [key, converted(each)]),
  );
  return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function check(schema: Json, value: Json, what: string): void {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(converted(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(ajv.errorsText(validate.errors, { dataVar: what }));
}

const SAMPLES = { uri: "https://example.com/", "date-time": "2020-01-01T00:00:00Z", email: "a@example.com" };

/** Adds the required fields that `value` lacks, and refuses those that the description does not have. */
function filled(node: Json, value?: Json): Json {
  const schema = resolved(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (value !== undefined && typeof value !== "object") return value;
  const choices = (schema.anyOf ?? schema.oneOf ?? schema.allOf)?.map(resolved);
  if (choices) {
    const fits = ({ type, properties = {} }) =>
      Array.isArray(value) ? type === "array" : Object.keys(value ?? {}).every((key) => key in properties);
    return filled(choices.find(fits) ?? choices[0], value);
  }
  if (schema.type === "array") return (value ?? []).map((each) => filled(schema.items, each));
  if (schema.type === "string") return schema.enum?.[0] ?? SAMPLES[schema.format] ?? "x";
  if (schema.type === "boolean") return false;
  if (schema.type === "integer" || schema.type === "number") return 0;
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
  return Object.fromEntries(
    [...new Set([...given, ...(schema.required ?? [])])].map((key) => {
      if (!schema.properties?.[key]) throw new Error(`${schema.title} has no field ${key}`);
      return [key, filled(schema.properties[key], value?.[key])];
    }),
  );
}

/** One method on one path. Each check throws on a mismatch. */
export function operationOf(method: string, template: string) {
  const operation = description.paths[template]?.[method.toLowerCase()];
  if (!operation || operation.deprecated) throw new Error(`GitHub has no ${method} ${template}, or has deprecated it`);
  const parameters = (operation.parameters ?? []).map(resolved);
  const jsonOf = (part: Json): Json => resolved(part)?.content?.["application/json"]?.schema;
  const isLong = (name: string): boolean => parameters.some((each) => each.name === name && each["x-multi-segment"]);
  const source = template.replace(/\/\{(\w+)\}/g, (_, name) =>
    name === "path" ? "/?(?<path>.*)" : `/(?<${name}>${isLong(name) ? ".+" : "[^/]+"})`,
  );
  return {
    pattern: new RegExp(`^${source}$`),

    /** Gives the parameters, with the types that they are described with. */
    checkRequest(given: Record<string, string>, body: Json): Json {
      const typed = Object.entries(given).map(([name, text]) => {
        const { schema } = parameters.find((each) => each.name === name) ?? {};
        if (!schema) throw new Error(`there is no parameter ${name}`);
        const value = resolved(schema).type === "integer" ? Number(text) : text;
        check(schema, value, name);
        return [name, value];
      });
      const schema = jsonOf(operation.requestBody);
      if (body !== undefined || operation.requestBody?.required) check(schema, body, "body");
      const unknown = Object.keys(body ?? {}).find((key) => !resolved(schema).properties[key]);
      if (unknown) throw new Error(`the body has no field ${unknown}`);
      return Object.fromEntries(typed);
    },

    /** Gives the whole body. Any route may refuse a token or hide a repository, though few say so. */
    checkReply(status: number, body: Json): Json {
      const isGeneral = [401, 403, 404, 410].includes(status);
      const response = operation.responses[status] ?? (isGeneral && description.components.responses.not_found);
      if (!response) throw new Error(`there is no answer ${status}`);
      const schema = jsonOf(response);
      if (!schema) return body;
      const whole = filled(schema, body);
      check(schema, whole, "reply");
      return whole;
    },
  };
}

/** Runs a query on GitHub's schema, which checks its fields, its variables and the answer. */
export function runGraph(source: string, variableValues: Json, rootValue: Json): Json {
  graphSchema ??= graphql.buildClientSchema(read("graphql-schema/schema.json"), { assumeValid: true });
  const { data, errors } = graphql.graphqlSync({ schema: graphSchema, source, variableValues, rootValue });
  if (errors) throw new Error(errors.map(({ message }) => message).join("; "));
  return { data };
}
