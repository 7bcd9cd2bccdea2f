// The least that a Node CLI does: one write to the socket, after starting the server if it is given one.
const [socket, ...server] = process.argv.slice(2);

function ask() {
  const client = require("node:net").connect(socket);
  client.write("go\n");
  client.on("data", (chunk) => {
    process.stdout.write(chunk);
    if (String(chunk).endsWith("done\n")) client.destroy();
  });
}

if (server.length === 0) ask();
else {
  const options = { detached: true, stdio: ["ignore", "pipe", "ignore"] };
  const child = require("node:child_process").spawn(process.execPath, server, options);
  child.unref();
  child.stdout.once("data", () => {
    child.stdout.destroy();
    ask();
  });
}
