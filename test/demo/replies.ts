// What the scripted model says in `npm run demo -- --web`, by prompt.
import { PROMPT, REPLIES } from "../support/sample-project.ts";
import { call, type ModelRequest, type Reply, type Step } from "../support/script.ts";

const read = (path: string) => call("read_file", { path });
const edit = (path: string, old_string: string, new_string: string) =>
  call("edit_file", { path, old_string, new_string });
const plan = (done: number, ...steps: string[]) => {
  const statusOf = (index: number) => (index < done ? "completed" : index === done ? "in_progress" : "pending");
  return call("update_plan", { plan: steps.map((step, index) => ({ step, status: statusOf(index) })) });
};
const together = (...replies: Reply[]): Reply => ({ calls: replies.flatMap(({ calls }) => calls) });

export const PROMPTS = {
  fixed: PROMPT,
  command: "Add a changelog, and tag the release",
  diff: "Retry a payment when the gateway times out",
  question: "Add a function for percentiles",
  goal: "Format prices with cents and thousands",
  discounts: "Support discount codes in the cart",
  readme: "Document the cart in the README",
  attempts: "Make slugs safe for accented names",
  watch: "Run the tests, and report what fails",
  scout: "Find every place that computes a price",
};

/** Questions of earlier days, each with the file that answers it. */
export const EARLIER = [
  ["shop", "How is a cart's total computed?", "src/cart.js", "`total` adds up `cents * quantity`, in whole cents."],
  ["stats", "Does median change its argument?", "src/median.js", "No. It sorts a copy."],
  ["shop", "What happens when a charge fails?", "src/orders.js", "The error reaches the caller. Nothing is retried."],
  ["shop", "Where do product URLs come from?", "src/slug.js", "From `slug`, which lowers the case and joins words."],
  [
    "stats",
    "Which cases do the tests cover?",
    "test/median.test.js",
    "An even count, and numbers of different lengths.",
  ],
  ["shop", "How are prices shown?", "src/money.js", "`format` divides by 100, so 250 cents show as `$2.5`."],
] as const;

const DISCOUNT_PLAN = ["Find where prices are computed", "Add the codes", "Apply them to the total", "Run the tests"];
const GOAL_PLAN = ["Show two decimals", "Group the thousands"];
const WITHOUT_MARKS = String.raw`name.normalize("NFD").replace(/\p{M}/gu, "")`;

const SCRIPTS: Record<string, Step[] | ((model: string) => Step[])> = {
  ...Object.fromEntries(EARLIER.map(([, prompt, path, answer]) => [prompt, [read(path), answer]])),
  [PROMPTS.fixed]: REPLIES,
  [PROMPTS.command]: [
    call("write_file", { path: "CHANGELOG.md", content: "# Changes\n\n## 1.1.0\n\n- `median` compares numbers.\n" }),
    {
      text: "The changelog is written. Now the tag.",
      ...call("bash", { command: 'npm test && git tag -a v1.1.0 -m "Release 1.1.0"' }),
    },
    ({ lastResults }) => (lastResults[0]?.ok ? "Tagged `v1.1.0`." : "There is no tag yet."),
  ],
  [PROMPTS.diff]: [
    read("src/orders.js"),
    edit(
      "src/orders.js",
      "export async function placeOrder(cart, gateway) {\n  const receipt = await gateway.charge(cart);",
      `async function charge(cart, gateway, tries = 3) {
  try {
    return await gateway.charge(cart, { idempotencyKey: cart.id });
  } catch (error) {
    if (error.code !== "ETIMEDOUT" || tries === 1) throw error;
    return charge(cart, gateway, tries - 1);
  }
}

export async function placeOrder(cart, gateway) {
  const receipt = await charge(cart, gateway);`,
    ),
    ({ lastResults }) =>
      lastResults[0]?.ok ? "A charge that times out is now tried three times." : "I changed nothing.",
  ],
  [PROMPTS.question]: [
    call("ask_user", {
      question: "What should a percentile be when it falls between two values?",
      choices: ["Interpolate between them", "Take the nearest"],
    }),
    "Noted. The script of this session ends here.",
  ],
  [PROMPTS.goal]: [
    together(plan(0, ...GOAL_PLAN), read("src/money.js")),
    edit("src/money.js", "cents / 100", "(cents / 100).toFixed(2)"),
    "Prices now have two decimals.",
    together(plan(1, ...GOAL_PLAN)),
    {
      text: "The check also wants a comma between thousands, so I will use `toLocaleString`.",
      ...edit("src/money.js", "toFixed(2)", 'toLocaleString("en-US", { minimumFractionDigits: 2 })'),
      // Slow, so that there is a session at work to look at.
      pauseMs: 8000,
    },
    plan(2, ...GOAL_PLAN),
    "Prices now read like `$1,234.50`.",
  ],
  [PROMPTS.scout]: [call("grep", { pattern: "cents" }), "Only `total` in src/cart.js computes a price."],
  [PROMPTS.discounts]: [
    plan(0, ...DISCOUNT_PLAN),
    call("spawn_agents", { tasks: [{ agent: "file-picker", prompt: PROMPTS.scout }] }),
    read("src/cart.js"),
    call("write_file", {
      path: "src/discounts.js",
      content: `const PERCENT_OFF = new Map([
  ["WELCOME", 10],
  ["SPRING", 25],
]);

export function discount(cents, code = "") {
  return Math.round((cents * (PERCENT_OFF.get(code.toUpperCase()) ?? 0)) / 100);
}
`,
    }),
    together(
      edit(
        "src/cart.js",
        "export function addItem",
        'import { discount } from "./discounts.js";\n\nexport function addItem',
      ),
      edit("src/cart.js", "return sum;", "return sum - discount(sum, cart.code);"),
    ),
    call("bash", { command: "npm test" }),
    plan(4, ...DISCOUNT_PLAN),
    `A cart now takes a **discount code**, in any case:

\`\`\`js
total({ items: [{ cents: 2000, quantity: 1 }], code: "spring" }); // 1500
\`\`\`

| Code | Off |
| --- | --- |
| \`WELCOME\` | 10% |
| \`SPRING\` | 25% |

- An unknown code takes nothing off.
- The discount is rounded to a whole cent.`,
  ],
  [PROMPTS.readme]: [
    read("README.md"),
    edit(
      "README.md",
      "web shop.\n",
      "web shop.\n\n## The cart\n\nEach change returns a new cart. Prices are whole cents.\n",
    ),
    "The README has a section on the cart.",
  ],
  [PROMPTS.attempts]: (model) => [
    read("src/slug.js"),
    model.includes("opus")
      ? edit("src/slug.js", "name.toLowerCase()", `${WITHOUT_MARKS}.toLowerCase()`)
      : model.includes("sonnet")
        ? edit("src/slug.js", "  return name.", `  const plain = ${WITHOUT_MARKS};\n  return plain.`)
        : edit("src/slug.js", "toLowerCase()", 'toLowerCase().replaceAll("é", "e")'),
    "Slugs now drop their accents.",
  ],
  [PROMPTS.watch]: [
    call("bash", { command: "npm test" }),
    ({ lastResults }) => (lastResults[0]?.ok ? "All tests pass." : "A test fails."),
  ],
};

const UNSCRIPTED = "The model in this demo is scripted, and has no answer to that. Run `hearth web` to use your own.";

/** The next step of the script whose prompt came last. Each reply claims tokens as if the project were a large one. */
export async function replyTo(request: ModelRequest): Promise<Reply> {
  const promptIn = ({ role, content }) =>
    role === "user" && Object.keys(SCRIPTS).find((prompt) => JSON.stringify(content).includes(prompt));
  const { messages } = request.body;
  const start = messages.findLastIndex(promptIn);
  const script = start < 0 ? [] : SCRIPTS[promptIn(messages[start])];
  const taken = messages.slice(start).filter(({ role }) => role === "assistant").length;
  const step = (typeof script === "function" ? script(request.model) : script)[taken] ?? UNSCRIPTED;
  const reply = typeof step === "function" ? await step(request) : step;
  const size = 14_000 + (JSON.stringify(messages[0]).length % 23) * 900;
  const usage = { input: 40, output: 420, cacheRead: taken && size + taken * 1800, cacheWrite: taken ? 1800 : size };
  return { usage, ...(typeof reply === "string" ? { text: reply.split(/(?<= )/) } : reply) };
}
