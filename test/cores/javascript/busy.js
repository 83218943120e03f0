// A busy program. Each line of its call graph names a function and all that it calls; "*" is the library.
// calls: main round *
// calls: round fibonacci shapes allocate mapped failing match
// calls: fibonacci fibonacci
// calls: shapes square circle line
// calls: square multiply
// calls: circle multiply
// calls: allocate Link *
// calls: mapped twice *
// calls: twice multiply
// calls: failing fail
// calls: fail *
// calls: match *
function multiply(a, b) { return (a * b) % 1000003; }
function square(size) { return multiply(size, size); }
function circle(size) { return multiply(size, 3 * size); }
function line() { return 0; }
function twice(item) { return multiply(item, 2); }
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
function fail() { throw new Error('expected'); }

const all = [square, circle, line], numbers = Array.from({length: 100}, (_, i) => i);
let kept, total = 0;

function shapes() {
  let sum = 0;
  for (let i = 0; i < 600; i++) sum += all[i % 3](i);
  return sum;
}

function Link(next) {
  this.next = next;
  this.items = [next, total];
}

function allocate() {
  let list = null;
  for (let i = 0; i < 200; i++) list = new Link(list);
  kept = list;
  return JSON.stringify({total}).length;
}

function mapped() { return numbers.map(twice).length; }
function match() { return /(\d+)-(\w+)$/.exec(`order ${total}-abc`).length; }

function failing() {
  try {
    fail();
  } catch {
    return 1;
  }
}

function round(number) {
  total += (fibonacci(14) + shapes() + allocate() + mapped() + match() + (number % 8 ? 0 : failing())) % 7;
}

function main() {
  for (let number = 0; ; number++) {
    round(number);
    if (number === 8) require('fs').writeSync(1, 'ready\n');
  }
}

setImmediate(main);
