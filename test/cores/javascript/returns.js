// A short loop, which is compiled while it runs. The call that it inlines passes arguments too many to one of several
// functions, which are not inlined, and drop them as they return.
// calls: main round *
// calls: round square circle
function square() { return 1; }
function circle() { return 2; }

const shapes = [square, circle];

function round(number) { return shapes[number & 1](number, number); }

function main() {
  for (let number = 0; ; number = (number + 1) & 0xff) round(number);
}

require('fs').writeSync(1, 'ready\n');
setImmediate(main);
