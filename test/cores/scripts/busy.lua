-- Never ends. Each function is on one line, with those that it may call.
function leaf(n) return n * 3 % 7 end -- leaf:
local function other(n) return #("text " .. n) end -- other:
function fib(n) if n < 2 then return leaf(n) + 0 end return fib(n - 1) + fib(n - 2) end -- fib: fib leaf
function sorted(n) table.sort({30, 1, 200}, function(a, b) return other(a) < other(b) end) return n end -- sorted: other
function failing(n) error("shut " .. n) end -- failing:
function guarded(n) return pcall(failing, n) or leaf(n) + 0 end -- guarded: failing leaf
function items() while true do coroutine.yield(other(1)) end end -- items: other
function summed(n) local sum = 0 for i = 1, 300 do sum = sum + leaf(i + n) end return sum end -- summed: leaf
local item = coroutine.wrap(items)
function serve(n) return fib(7) + sorted(n) + guarded(n) + item() + summed(n) end -- serve: fib sorted guarded items summed
print("ready") io.stdout:flush() for n = 1, math.huge do serve(n) end -- main chunk: serve
