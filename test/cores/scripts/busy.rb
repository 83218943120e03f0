# Never ends. Each function is on one line, with those that it may call.
def leaf(n) = n * 3 % 7 # leaf:
def other(n) = n.to_s.size # other:
def fib(n) = n < 2 ? leaf(n) : fib(n - 1) + fib(n - 2) # fib: fib leaf
def sorted(n) = [3, 1, 2].sort_by { |item| other(item + n) }.first # sorted: other
def failing(n) = raise(ArgumentError, "shut #{n}") # failing:
def guarded(n) = begin failing(n); rescue ArgumentError; leaf(n) end # guarded: failing leaf
def garbage(n) = Array.new(20) { "text #{other(n)}" } # garbage: other
def serve(n) = fib(6) + sorted(n) + guarded(n) + garbage(n).size # serve: fib sorted guarded garbage
puts "ready"; $stdout.flush; n = 0; serve(n += 1) while true # <main>: serve
