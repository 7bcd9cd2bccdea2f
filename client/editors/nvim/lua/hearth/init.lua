-- The commands, and the one session that they act on.
local approvals = require("hearth.approvals")
local daemon = require("hearth.daemon")
local files = require("hearth.files")
local task = require("hearth.task")
local transcript = require("hearth.transcript")

local M = {}

local MAY_CHANGE_FILES = { ["tool.finished"] = true, ["session.undone"] = true, ["turn.ended"] = true }

local session -- { id, seq: the last event taken, is_live: the replay is over }
local is_creating

--- Clears the session's outcome. If the call fails, the outcome is only shown once more.
local function mark_seen(id, turn_id)
  task.run(function() pcall(daemon.call, "session/markSeen", { sessionId = id, turnId = turn_id }) end)
end

--- Replays what was missed, then the text in flight from its start, and goes on live.
local function subscribe()
  local joining = session
  if not joining then return end
  joining.is_live = false
  transcript.drop_deltas()
  daemon.call("session/subscribe", { sessionId = joining.id, after = joining.seq })
  joining.is_live = true
  files.reload()
  approvals.show()
  mark_seen(joining.id)
  -- Prompts that were queued before a restart wait for a client to lend its environment.
  local ok, problem = pcall(daemon.call, "session/resume", { sessionId = joining.id })
  if not ok then task.warn(problem) end
end

local function show_transcript()
  transcript.panel:show("vertical botright")
end

local function follow(id)
  M.leave()
  session = { id = id, seq = 0 }
  show_transcript()
  subscribe()
end

daemon.on_connected = subscribe

function daemon.on_lost()
  if session then daemon.reconnect() end
end

function daemon.on_notification(method, params)
  if not session or not params or params.sessionId ~= session.id then return end
  if method == "session/delta" then
    if params.kind == "fault" then return task.warn(params.text) end
    transcript.take_delta(params)
  elseif method == "session/event" and params.seq == session.seq + 1 then
    session.seq = params.seq
    transcript.take_event(params)
    approvals.take_event(params)
    if not session.is_live then return end
    if params.type == "turn.ended" then mark_seen(session.id, params.turnId) end
    if MAY_CHANGE_FILES[params.type] then files.reload() end
    approvals.show()
  end
end

local function ensure_session()
  while is_creating do
    task.sleep(20)
  end
  if session and transcript.panel:exists() then return show_transcript() end
  if session then return follow(session.id) end
  is_creating = true
  local ok, created = pcall(daemon.call, "session/create", { cwd = vim.fn.getcwd() })
  is_creating = false
  if not ok then error(created, 0) end
  follow(created.sessionId)
end

function M.prompt(typed)
  local text = typed.args
  if text == "" and (typed.range > 0 or not session) then error("Say what to do, as in :Hearth explain this", 0) end
  -- Before any wait, since the user may move on.
  if typed.range > 0 then text = text .. "\n\n" .. files.quote(typed.line1, typed.line2) end
  daemon.connect(true)
  ensure_session()
  approvals.show(true)
  if text == "" then return vim.api.nvim_set_current_win(approvals.panel:window() or transcript.panel:window()) end
  daemon.call("session/prompt", { sessionId = session.id, text = text, unattended = "wait" })
end

local function answer(request, decision, feedback)
  daemon.connect(true)
  daemon.call("approval/answer", {
    approvalId = request.approvalId,
    decision = decision,
    feedback = feedback ~= "" and feedback or nil,
  })
end

function M.approve(typed)
  local request = approvals.on_screen()
  if request.question then
    if typed.args == "" then error("Give a choice's number or your own words, as in :HearthApprove 1", 0) end
    return answer(request, "allow", request.question.choices[tonumber(typed.args)] or typed.args)
  end
  -- The words may have been meant for a question that another client has just answered.
  if typed.args ~= "" then error("This request is no question. Use :HearthApprove alone, or :HearthDeny.", 0) end
  answer(request, typed.bang and "always" or "allow")
end

function M.deny(typed)
  answer(approvals.on_screen(), "deny", typed.args)
end

function M.cancel()
  local id = session and session.id
  if id then daemon.connect(true) end
  if not (id and daemon.call("session/cancel", { sessionId = id }).cancelled) then error("No turn is running.", 0) end
end

function M.pick(typed)
  daemon.connect(true)
  local sessions = daemon.call("session/list", { cwd = not typed.bang and vim.fn.getcwd() or nil, limit = 50 }).sessions
  if #sessions == 0 then error("There is no session here yet. :Hearth PROMPT starts one.", 0) end
  local function label(info)
    return table.concat({ info.sessionId:sub(1, 8), info.state, vim.fn.strtrans(info.title) }, "  ")
  end
  local picked = task.await(function(done)
    vim.ui.select(sessions, { prompt = "Hearth session", format_item = label }, done)
  end)
  if not picked then return end
  daemon.connect(true)
  follow(picked.sessionId)
end

--- Stops showing the session. Its turn goes on.
function M.leave()
  if session then task.run(pcall, daemon.call, "session/unsubscribe", { sessionId = session.id }) end
  session = nil
  approvals.reset()
  transcript.reset()
end

return M
