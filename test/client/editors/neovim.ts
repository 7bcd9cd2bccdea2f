import { createInterface } from "node:readline";
import { CLI, ROOT, until } from "../../support/index.ts";

// Runs each line of stdin, a JSON string of Lua, and prints the result as JSON.
const DRIVER = `
_G.warnings = {}
vim.notify = function(text) table.insert(warnings, text) end
local unread = ""
vim.fn.stdioopen({ on_stdin = function(channel, pieces)
  local lines = vim.split(unread .. table.concat(pieces, "\\n"), "\\n")
  unread = table.remove(lines)
  for _, line in ipairs(lines) do
    local ok, value = pcall(loadstring(vim.json.decode(line)))
    vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. "\\n")
  end
end })`;

/** A real headless Neovim with only the plugin. */
export function startNeovim(h, file) {
  h.write({ "../driver.lua": DRIVER });
  const setUp = `set rtp+=${ROOT}/client/editors/nvim modeline noswapfile | let g:hearth_command = '${CLI}'`;
  const args = ["--clean", "--headless", "--cmd", setUp, "-c", "luafile ../driver.lua", file];
  const { child } = h.spawn("nvim", args, { stdin: null });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function lua(code) {
    child.stdin.write(`${JSON.stringify(code)}\n`);
    const { ok, value } = JSON.parse((await answers.next()).value);
    if (!ok) throw new Error(value);
    return value;
  }
  /** `undefined` if there is no such buffer. */
  const text = (name) =>
    lua(`local buffer = vim.fn.bufnr([[${name}]])
      if buffer > 0 then return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\\n") end`);
  const warnings = () => lua(`return table.concat(warnings, "\\n")`);
  const waitFor = (read, part) =>
    until(async () => {
      const seen = await read();
      if (seen?.includes(part)) return seen;
      throw new Error(`No "${part}" in:\n${seen}\nWarnings: ${await warnings()}`);
    });
  return {
    lua,
    text,
    warnings,
    ex: (command) => lua(`vim.cmd([==[${command}]==])`),
    shows: (name, part) => waitFor(() => text(name), part),
    warns: (part) => waitFor(warnings, part),
  };
}
