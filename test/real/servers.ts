// Real llama.cpp and Ollama servers on loopback, each serving the tiny model.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startProgram, until } from "../support/processes.ts";

export interface RealServer {
  url: string;
  stop(): Promise<void>;
}

export function programPath(name: string): string {
  if (!process.env.HEARTH_REAL_SERVERS) throw new Error("Run these with `npm run test:real`.");
  return join(process.env.HEARTH_REAL_SERVERS, name, "bin", name);
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function start(name: string, setUp: (port: number) => { args: string[]; env?: object; ready: string }) {
  const cwd = mkdtempSync(join(tmpdir(), "hearth-server-"));
  execFileSync(process.execPath, [join(import.meta.dirname, "tiny-model.mjs"), join(cwd, "tiny.gguf")]);
  const port = await freePort();
  const { args, env, ready } = setUp(port);
  const options = { cwd, env: { PATH: "/usr/bin:/bin", HOME: cwd, ...env } };
  const program = startProgram(programPath(name), args, options);
  const url = `http://127.0.0.1:${port}`;
  const stop = async (): Promise<void> => {
    program.child.kill();
    await program.finished;
    rmSync(cwd, { recursive: true, force: true });
  };
  await until(async () => (await fetch(url + ready)).ok, 50_000).catch(async () => {
    await stop();
    throw new Error(`${name} did not start:\n${program.output.stderr}`);
  });
  return { url, stop, options };
}

/** A router serves each model of a folder, and loads one when it is asked for. */
export function startLlamaCpp({ window = 32_768, isRouter = false } = {}): Promise<RealServer> {
  const model = isRouter ? ["--models-dir", "."] : ["-m", "tiny.gguf"];
  return start("llama-server", (port) => ({
    args: [...model, "-c", `${window}`, "--jinja", "--offline", "--threads", "1", "--port", `${port}`],
    ready: "/health",
  }));
}

export async function startOllama(): Promise<RealServer> {
  const server = await start("ollama", (port) => ({
    args: ["serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" },
    ready: "/api/version",
  }));
  copyFileSync(join(import.meta.dirname, "Modelfile"), join(server.options.cwd, "Modelfile"));
  execFileSync(programPath("ollama"), ["create", "tiny", "-f", "Modelfile"], { ...server.options, stdio: "pipe" });
  return server;
}
