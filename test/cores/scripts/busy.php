<?php // Never ends. Each function is on one line, with those that it may call.
function leaf($n) { return $n * 3 % 7; } // leaf:
function other($n) { return strlen("text $n"); } // other:
function fib($n) { return $n < 2 ? leaf($n) : fib($n - 1) + fib($n - 2); } // fib: fib leaf
function mapped($n) { return count(array_map(fn($item) => other($item + $n), [3, 1, 2])); } // mapped: other
function failing($n) { throw new Exception("shut $n"); } // failing:
function guarded($n) { try { failing($n); } catch (Exception $e) { return leaf($n); } } // guarded: failing leaf
function items($n) { for ($i = 0; $i < 3; $i++) yield other($n); } // items: other
function shelves($n) { yield from items($n); } // shelves: items
class Till { function total($n) { $sum = 0; foreach (shelves($n) as $item) $sum += $item; return $sum; } } // Till::total: shelves
function serve($n) { return fib(6) + mapped($n) + guarded($n) + (new Till)->total($n); } // serve: fib mapped guarded Till::total
echo "ready\n"; for ($n = 0;; $n++) serve($n); // {main}: serve
