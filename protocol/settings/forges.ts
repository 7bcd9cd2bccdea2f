import * as z from "zod";
import { HttpUrl } from "./provider-profile.ts";

export const ForgeHost = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i, "give a host, with its port if any, and no https://");

export const ForgeEntry = z.strictObject({
  kind: z.enum(["github", "gitlab", "gitea"]),
  apiURL: HttpUrl.optional().describe("The whole base, such as https://git.example/api/v1."),
  tokenVariable: z.string().regex(/^\w+$/, "give the name of a variable").optional(),
});
export type ForgeEntry = z.infer<typeof ForgeEntry>;
export type ForgeKind = ForgeEntry["kind"];
