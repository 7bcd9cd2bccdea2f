// The floor for a tool round: posts the recorded bodies one after another, and prints the mean time of a request.
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const [url, file] = process.argv.slice(2);
const bodies = JSON.parse(readFileSync(file, "utf8")).map((body) => Buffer.from(JSON.stringify(body)));
const options = {
  method: "POST",
  agent: new Agent({ keepAlive: true }),
  headers: { "content-type": "application/json" },
};

for await (const _ of createInterface({ input: process.stdin })) {
  const start = performance.now();
  for (const body of bodies) {
    const response = await new Promise((resolve) => request(url, options, resolve).end(body));
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(answer);
  }
  console.log((performance.now() - start) / bodies.length);
}
options.agent.destroy();
