// Threads that wait for the locks of Rust's standard library.
use std::sync::{Condvar, Mutex, RwLock};
use std::{fs, process, thread};

static QUEUE: Mutex<()> = Mutex::new(());
static PRICES: RwLock<()> = RwLock::new(());
static FILLED: Condvar = Condvar::new();

fn sleepers() -> usize {
    let tasks = fs::read_dir("/proc/self/task").unwrap();
    tasks.filter(|task| fs::read_to_string(task.as_ref().unwrap().path().join("syscall")).unwrap().contains(" 0x89 ")).count()
}

fn main() {
    let _held = (QUEUE.lock(), PRICES.write());
    thread::spawn(|| drop(QUEUE.lock()));
    thread::spawn(|| drop(PRICES.read()));
    thread::spawn(|| drop(FILLED.wait(Mutex::new(()).lock().unwrap())));
    // 0x89 is the operation of their futex calls.
    while sleepers() < 3 {
        thread::yield_now();
    }
    process::abort();
}
