// Rust's enums and collections, each logged through its own iterators and accessors.
#![allow(dead_code)]
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Debug)]
enum Payment {
    Cash,
    Card { digits: u16 },
    Voucher(u8, String),
}

#[derive(Debug)]
struct Metres(u32);

struct Link {
    value: i32,
    next: Option<Box<Link>>,
}

struct Stock {
    name: String,
    label: &'static str,
    counts: Vec<i32>,
    slice: &'static [u16],
    array: [u8; 3],
    words: Vec<String>,
    ring: VecDeque<u64>,
    discount: Option<u32>,
    nothing: Option<Box<u32>>,
    nested: Option<Option<bool>>,
    outcome: Result<u8, String>,
    payments: [Payment; 3],
    pair: (i8, &'static str),
    length: Metres,
    boxed: Box<i64>,
    boxed_text: Box<str>,
    counted: Rc<String>,
    counted_text: Rc<str>,
    shared: Arc<Mutex<Vec<u8>>>,
    cell: RefCell<u32>,
    links: Link,
    prices: HashMap<String, u32>,
    seen: HashSet<u64>,
    ordered: BTreeMap<u32, u64>,
    sorted: BTreeSet<i16>,
    huge: u128,
}

static VISITS: AtomicUsize = AtomicUsize::new(3);
static READY: AtomicBool = AtomicBool::new(false);

fn row<T: Debug>(items: impl Iterator<Item = T>) -> String {
    format!("{{{}}}", items.map(|item| format!("{:?}", item)).collect::<Vec<_>>().join(", "))
}

fn table<K: Debug, V: Debug>(items: impl Iterator<Item = (K, V)>) -> String {
    format!("{{{}}}", items.map(|(key, value)| format!("[{:?}] = {:?}", key, value)).collect::<Vec<_>>().join(", "))
}

macro_rules! ask {
    ($($value:expr),*) => { $(println!("ask {}\t{:?}", stringify!($value), $value);)* };
}

fn ask_as(expression: &str, value: String) {
    println!("ask {}\t{}", expression, value);
}

#[inline(never)]
fn restock(stock: &Stock, end: fn() -> !) {
    ask!(stock.name, stock.label, stock.counts[1], stock.slice[2], stock.words[1], stock.ring[3], stock.discount);
    ask!(stock.nothing, stock.nested, stock.outcome, stock.payments[0], stock.payments[2], stock.pair, stock.pair.1);
    ask!(stock.length, stock.length.0 + 1, stock.boxed, *stock.boxed * 2, stock.boxed_text, stock.counted, *stock.counted);
    ask!(stock.counted_text, stock.links.value, stock.prices["tea"], stock.huge, stock.name == "north", VISITS, READY);
    ask_as("stock.payments[1]", "Card {digits = 4242}".into());
    ask_as("stock.payments[1].digits", "4242".into());
    ask_as("stock.links.next.value", stock.links.next.as_ref().unwrap().value.to_string());
    ask_as("stock.cell", stock.cell.borrow().to_string());
    ask_as("stock.counts", row(stock.counts.iter()));
    ask_as("stock.slice", row(stock.slice.iter()));
    ask_as("stock.array", row(stock.array.iter()));
    ask_as("stock.words", row(stock.words.iter()));
    ask_as("stock.ring", row(stock.ring.iter()));
    ask_as("stock.shared", row(stock.shared.lock().unwrap().iter()));
    ask_as("stock.seen", row(stock.seen.iter()));
    ask_as("stock.sorted", row(stock.sorted.iter()));
    ask_as("stock.prices", table(stock.prices.iter()));
    ask_as("stock.ordered", table(stock.ordered.iter()));
    ask_as("stock.ordered[77]", stock.ordered[&77].to_string());
    if unsafe { std::ptr::read_volatile(&stock.huge) } != 0 {
        unsafe { std::ptr::write_volatile(8 as *mut *const Stock, stock) };
    }
    end();
}

fn main() {
    let mut ring = VecDeque::with_capacity(8);
    ring.extend(0..6);
    ring.drain(..4);
    ring.extend(6..11);
    VISITS.fetch_add(1, Ordering::Relaxed);
    READY.store(true, Ordering::Relaxed);
    let stock = Stock {
        name: "north".into(),
        label: "öppen",
        counts: vec![3, -1, 4],
        slice: &[9, 8, 7],
        array: [65, 66, 67],
        words: vec!["a".into(), "b".into()],
        ring,
        discount: Some(15),
        nothing: None,
        nested: Some(None),
        outcome: Err("no".into()),
        payments: [Payment::Cash, Payment::Card { digits: 4242 }, Payment::Voucher(2, "x".into())],
        pair: (-1, "one"),
        length: Metres(7),
        boxed: Box::new(-9),
        boxed_text: "box".into(),
        counted: Rc::new("ours".into()),
        counted_text: "text".into(),
        shared: Arc::new(Mutex::new(vec![1, 2])),
        cell: RefCell::new(6),
        links: Link { value: 1, next: Some(Box::new(Link { value: 2, next: None })) },
        prices: [("tea", 4), ("jam", 3)].iter().map(|(name, price)| (name.to_string(), *price)).collect(),
        seen: (0..50).collect(),
        ordered: (0..190).map(|key| (key, u64::from(key) * 3)).collect(),
        sorted: (-20..20).collect(),
        huge: u128::MAX - 1,
    };
    restock(unsafe { std::ptr::read_volatile(&&stock) }, std::process::abort);
}
