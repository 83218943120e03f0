# Prints its own traceback as "stack TID NAME:LINE|...", and dies. The argument names a sub below.
use strict;
use warnings;
use List::Util qw(first);

sub report {
    my @frames;
    for (my $level = 0; my @call = caller $level; $level++) {
        my $name = (caller $level + 1)[3] // $_[0] // last;
        push @frames, "$name:$call[2]";
    }
    my ($tid) = readlink('/proc/thread-self') =~ /(\d+)$/;
    syswrite STDOUT, "stack $tid " . join('|', @frames) . "\n";
}

sub stop {
    report('(main)'); kill $ENV{FATAL_SIGNAL} // 'XCPU', $$;
}

package Till {
    use overload '+' => sub { $_[0]->price }, fallback => 1;

    sub price {
        if ($_[0]) {

            main::stop();
        }
    }
}

sub total {
    return eval { bless({}, 'Till') + 1 };
}

sub by_total { total() }

sub handle {
    my @sorted = eval { sort by_total 1, 2 };
}

sub calls {
    return first { handle() } 1;
}

sub spiral {
    no warnings 'recursion';
    my $depth = shift // 300;
    $depth ? spiral($depth - 1) : stop();
}

sub wait_for_work {
    report(); syswrite $_[0], "."; sleep 60;
}

sub threaded {
    require threads;
    pipe my $reading, my $writing;
    threads->create(sub { wait_for_work($writing) });
    sysread $reading, my $byte, 1;
    stop();
}

main->can($ARGV[0])->();
