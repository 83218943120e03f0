<?php
// Prints its own traceback as "stack TID NAME:LINE|...", and dies. The argument names a function below.
function report() {
    $calls = debug_backtrace();
    $frames = [];
    foreach ($calls as $level => $call) {
        $caller = $calls[$level + 1] ?? ["function" => "{main}"];
        $name = (isset($caller["class"]) ? "$caller[class]::" : "") . $caller["function"];
        if (isset($call["line"]))
            $frames[] = "$name:$call[line]";
    }
    echo "stack ", getmypid(), " ", implode("|", $frames), "\n";
}

function stop() {
    report(); exec('kill -${FATAL_SIGNAL:-XCPU} ' . getmypid());
}

class Till {
    static function price() {
        stop();
    }

    function __get($name) {
        return array_map(function ($item) { return self::price(); }, [1]);
    }
}

function calls() {
    return eval("return (new Till)->total;");
}

function items() {
    yield 1;
    yield Till::price();
}

function shelves() {
    yield from items();
}

function aisles() {
    yield from shelves();
}

function generated() {
    foreach (aisles() as $item)
        continue;
}

function spiral($depth = 300) {
    return $depth ? spiral($depth - 1) : stop();
}

function fibered() {
    (new Fiber("calls"))->start();
}

$argv[1]();
