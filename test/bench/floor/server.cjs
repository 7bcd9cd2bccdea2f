// The least that a Node daemon does for a reply if it tells the model git's state, looks for changed files and commits
// before it speaks. It has no settings, rules, validation, history or encoding: the requests are recorded ones.
const { execFile } = require("node:child_process");
const { readFileSync, statSync } = require("node:fs");
const { Agent, request } = require("node:http");
const { createServer } = require("node:net");
const { text } = require("node:stream/consumers");
const Sqlite = require("better-sqlite3");

const { url, socket, bodies, isFirst, seen = [], read } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const encoded = bodies.map((file) => readFileSync(file));
const options = {
  method: "POST",
  agent: new Agent({ keepAlive: true }),
  headers: { "content-type": "application/json" },
};
const database = new Sqlite(`${socket}.db`);
database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS log (json TEXT)");
const insert = database.prepare("INSERT INTO log VALUES (?)");

async function turn(client) {
  const commit = (event) => {
    insert.run(event);
    client.write(`${JSON.stringify(event)}\n`);
  };
  commit("prompt");
  if (isFirst) await new Promise((resolve) => execFile("git", ["status", "--porcelain=v2", "--branch"], resolve));
  for (const body of encoded) {
    if (read) commit(readFileSync(read, "utf8"));
    for (const path of seen) statSync(path);
    const response = await new Promise((resolve) => request(url, options, resolve).end(body));
    const reply = await text(response);
    if (response.statusCode !== 200) throw new Error(reply);
    commit(reply);
  }
  client.write("done\n");
}

createServer((client) => {
  client.on("data", (line) => (String(line).startsWith("stop") ? process.exit() : turn(client)));
}).listen(socket, () => console.log("listening"));
