-- The session as text. Events make the settled lines. Below them are the deltas, until an event replaces them.
local Panel = require("hearth.panel")

local panel = Panel.new("hearth://session", "markdown")
local M = { panel = panel }

local ENDS_DELTAS =
  { ["assistant.message"] = true, ["assistant.withdrawn"] = true, ["tool.finished"] = true, ["turn.started"] = true }

local settled = 0 -- lines
local last_line, received = "", 0 -- of the deltas; `received` is in UTF-16 units, as offsets are

--- Each returns the event's paragraph, or nothing. Other types are ignored.
local paragraphs = {
  ["user.message"] = function(event) return "> " .. event.text:gsub("\n", "\n> ") end,
  ["assistant.message"] = function(event)
    local texts = {}
    for _, block in ipairs(event.blocks) do
      if block.type == "text" then table.insert(texts, block.text) end
      if block.progress then table.insert(texts, (#texts > 0 and "\n\n" or "") .. block.text .. "\n") end
    end
    return table.concat(texts)
  end,
  ["assistant.withdrawn"] = function(event) return event.text ~= "" and event.text .. " (cut off)" end,
  ["tool.finished"] = function(event) return (event.ok and "✓ " or "✗ ") .. event.summary .. " · " .. event.outcome end,
  ["approval.resolved"] = function(event)
    if event.by ~= "nvim" then return "· Answered by " .. event.by .. ": " .. event.decision end
  end,
  ["request.retrying"] = function(event) return "· Trying again: " .. event.reason end,
  ["session.undone"] = function(event) return "· Undone: " .. event.what end,
  ["notice"] = function(event) return "· " .. event.text end,
  ["turn.ended"] = function(event)
    if event.status ~= "completed" then return "· Turn " .. event.status .. ". " .. (event.reason or "") end
  end,
}

local function utf16_length(text)
  local _, characters = text:gsub("[^\128-\191]", "")
  local _, surrogate_pairs = text:gsub("[\240-\247]", "")
  return characters + surrogate_pairs
end

function M.drop_deltas()
  panel:replace(settled, -1, { "" })
  last_line, received = "", 0
end

function M.reset()
  panel:reset()
  settled, last_line, received = 0, "", 0
end

function M.take_event(event)
  if ENDS_DELTAS[event.type] then M.drop_deltas() end
  local paragraph = paragraphs[event.type] and paragraphs[event.type](event)
  if not paragraph or paragraph == "" then return end
  local lines = Panel.lines_of(paragraph:gsub("\r\n", "\n") .. "\n")
  panel:replace(settled, settled, lines)
  settled = settled + #lines
end

function M.take_delta(delta)
  if delta.kind ~= "text" and delta.kind ~= "output" then return end
  if delta.offset == 0 then M.drop_deltas() end
  -- A command's output may skip ahead. A reply with a gap waits for its event, which has all of it.
  if delta.offset < received or (delta.offset > received and delta.kind == "text") then return end
  received = delta.offset + utf16_length(delta.text)
  local lines = Panel.lines_of(last_line .. delta.text)
  panel:replace(-2, -1, lines)
  last_line = lines[#lines]
end

return M
