// Each scene prints V8's own traceback and ends the process. Run with --allow-natives-syntax.
const fs = require('fs');
const [scene, tier] = process.argv.slice(2);
Error.stackTraceLimit = 100;

function print() {
  Error.prepareStackTrace = (error, frames) => frames;
  for (const frame of new Error().stack.slice(1))
    if (frame.getFileName() === __filename && !frame.isAsync())
      fs.writeSync(1, `frame ${frame.getFunctionName() ?? '<anonymous>'}:${frame.getLineNumber()}\n`);
}

// Only this is never compiled, so that the last round runs the same code as the others.
function leaf(left) {
  if (left > 0) return left;
  if (scene === 'deoptimized') %DeoptimizeFunction(serve);
  print(); process.kill(process.pid, 'SIGABRT');
}
%NeverOptimizeFunction(leaf);

class Till {
  constructor(left) {
    this.cost = leaf(left);
  }
  static größe(left) {
    return new Till(left).cost + 1;
  }
}

const shop = {};
shop.handle = function handle(left) {
  leaf(1);
  return Till.größe(left, 'one too many') + 1;
};

function serve(left) {
  let sum = 0;
  [left].forEach(function each(item) {
    sum += shop.handle(item);
  });
  return sum + shop.handle(1);
}

async function open() {
  await null;
  const chain = [serve, shop.handle, Till.größe, Till];
  for (const step of chain) %PrepareFunctionForOptimization(step);
  for (let round = 0; round < 50; round++) serve(1);
  if (tier === 'baseline') for (const step of chain) %CompileBaseline(step);
  if (tier === 'maglev') eval('%OptimizeMaglevOnNextCall(serve)');
  if (tier === 'turbofan') %OptimizeFunctionOnNextCall(serve);
  serve(0);
}

class PriceError extends Error {
  name = 'PriceError';
}

function fill() {
  for (const all = []; ; ) all.push(new Array(10000).fill(0)); // @fill
}

function fail(item) {
  try {
    throw new RangeError('an older one');
  } catch {}
  if (scene === 'null') return item.missing.price;
  if (scene === 'string') throw 'no price';
  if (scene === 'long') throw Buffer.alloc(Number(tier), 'x').toString();
  if (scene === 'joined') throw Array(Number(tier)).fill('x').reduce((text, part) => text + part);
  throw new PriceError('no price for item number ' + item); // @fail
}

if (scene === 'fill') fill();
else if (['throw', 'null', 'string', 'long', 'joined'].includes(scene)) setImmediate(fail, 43);
else if (scene === 'abort') process.abort();
else if (scene === 'check') %DeoptimizeFunction(1);
else if (scene === 'trap') %AbortJS('no exception');
else open();
