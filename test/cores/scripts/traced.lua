-- Prints its own traceback as "stack TID NAME:LINE|...", and dies. The argument names a function below.
local tid = io.open("/proc/self/stat"):read("*n")
local resumer = ""

-- The frames of the caller and its callers, as debug.traceback() has them.
local function frames()
  local found = {}
  for level = 2, math.huge do
    local call = debug.getinfo(level, "Slnf")
    if not call then break end
    local name = call.what == "main" and "main chunk" or call.namewhat ~= "metamethod" and call.name
    for key, value in pairs(_G) do
      if value == call.func then name = key end
    end
    if call.what ~= "C" then
      found[#found + 1] = (name or ("function <traced.lua:" .. call.linedefined .. ">")) .. ":" .. call.currentline
    end
  end
  return table.concat(found, "|")
end

function stop()
  print("stack " .. tid .. " " .. frames() .. resumer); io.stdout:flush(); os.execute("kill -${FATAL_SIGNAL:-XCPU} " .. tid)
end

local till = {}

function till:price()
  stop()
end

function till.total()
  till:price()
end

local function handle(...)
  local sum = till.total
  sum(...)
end

local stock = setmetatable({}, {__index = function()
  handle(1, 2)
end})

function compare(left, right)
  return stock.missing
end

function calls()
  table.sort({1, 2}, function(left, right)
    pcall(compare, left, right)
  end)
end

function spiral(depth)
  if depth == 0 then stop() end
  spiral((depth or 300) - 1)
end

-- Its last instruction is far from its first line, and its callee is not among the first 256 constants.
local lines = {"local till = ...; function lengthy() local text"}
for number = 1, 300 do lines[#lines + 1] = "text = 'constant " .. number .. "'" end
assert(load(table.concat(lines, "\n") .. "\ntill.total() end", "@" .. arg[0]))(till)

function fibered()
  local clerk = coroutine.wrap(function()
    pcall(function()
      coroutine.yield()
      calls()
    end)
  end)
  clerk()
  resumer = "|" .. frames(); clerk()
end

-- For LuaJIT: the loop is compiled, with deliver() inlined, long before the signal is one that kills.
function hot()
  local ffi = require "ffi"
  ffi.cdef "int kill(int, int);"
  local signals = ffi.new("int[1001]")
  signals[1000] = 24 -- SIGXCPU
  local function deliver(signal) if signal >= 0 then ffi.C.kill(tid, signal) end end -- @deliver
  for round = 1, 1000 do
    deliver(signals[round]) -- @hot
  end
end

_G[arg[1]]() -- @main
