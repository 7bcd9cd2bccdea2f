import * as z from "zod";
import type { Configured } from "../../../tools/project.ts";

type Arguments = Configured<"ops">["args"];
export type Given = Record<string, string | number | boolean | undefined>;

const TYPES = {
  string: z.string(),
  path: z.string().min(1),
  integer: z.int(),
  number: z.number(),
  boolean: z.boolean(),
};

/** The input and the colon form of a custom op or an alias. A last argument that is text may hold colons. */
export function signatureOf(args: Arguments): { input: z.ZodType<Given>; args: string[] } {
  const entries = Object.entries(args);
  const fields = entries.map(([name, { type, description, optional, default: usual }]) => {
    const plain: z.ZodType<Given[string]> = description ? TYPES[type].describe(description) : TYPES[type];
    if (usual !== undefined) return [name, plain.prefault(usual)] as const;
    return [name, optional ? plain.optional() : plain] as const;
  });
  return {
    input: z.strictObject(Object.fromEntries(fields)),
    args: entries.map(([name, { type }], index) =>
      type === "string" && index === entries.length - 1 ? `${name}...` : name,
    ),
  };
}
