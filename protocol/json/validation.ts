import type * as z from "zod";

const SHOWN_ISSUES = 5;

/** zod's findings on one line, each led by the field it is about. */
export function explainIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, SHOWN_ISSUES)
    .map((issue) => {
      // For a record's key, the message that says what is wrong is the inner one.
      const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
      return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
    })
    .join("; ");
}
