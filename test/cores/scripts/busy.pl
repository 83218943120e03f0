# Never ends. Each function is on one line, with those that it may call.
use List::Util qw(first);
sub leaf { $_[0] * 3 % 7 } # main::leaf:
sub other { length "$_[0]" } # main::other:
sub fib { my $n = shift; $n < 2 ? leaf($n) : fib($n - 1) + fib($n - 2) } # main::fib: main::fib main::leaf
sub sorted { my @all = sort { other($a) <=> other($b) } 30, 1, 200; $all[0] } # main::sorted: main::other
sub failing { die "shut $_[0]" } # main::failing:
sub guarded { eval { failing($_[0]) } // leaf($_[0]) } # main::guarded: main::failing main::leaf
sub found { first { other($_) > 2 } 1, 20, 300 } # main::found: main::other
sub serve { fib(6) + sorted() + guarded($_[0]) + found() } # main::serve: main::fib main::sorted main::guarded main::found
syswrite STDOUT, "ready\n"; for (my $n = 0;; $n++) { serve($n) } # (main): main::serve
