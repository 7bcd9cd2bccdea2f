// Runs before the daemon's code. V8's young heap would grow by some 30 MB, which a flag prevents. But once any flag is
// set, Node compiles its own modules afresh, so those that a first turn needs are loaded before.
for (const name of ["child_process", "crypto", "fs/promises", "http", "net", "worker_threads", "zlib"]) {
  require(`node:${name}`);
}
require("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
