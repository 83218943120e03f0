// Ways for a Rust program to die, chosen by its argument. It builds with Rust 1.63.
use std::sync::mpsc::channel;
use std::{panic, process, thread};

#[track_caller]
#[inline(never)]
fn insist(truth: bool) {
    assert!(truth, "it is not so");
}

#[inline(never)]
fn survive(count: usize) {
    let _ = panic::catch_unwind(|| panic!("an old story of {} parts", count));
}

// Its room is never written, and so holds whatever the panic before it left there.
#[inline(never)]
fn give_up() {
    let room = std::mem::MaybeUninit::<[u8; 1024]>::uninit();
    if unsafe { std::ptr::read_volatile(&room.as_ptr()) } as usize != 1 {
        process::abort();
    }
}

#[inline(never)]
fn die(way: &str, list: &[usize]) -> usize {
    let absent = list.get(way.len() + 10).copied();
    match way {
        "literal" => panic!("the till is shut"),                       // @literal
        "format" => panic!("no price for item {}", 40 + list.len()),   // @format
        "unwrap" => way.parse().unwrap(),                              // @unwrap
        "expect" => absent.expect("a price"),                          // @expect
        "index" => list[way.len()],                                    // @index
        "other" => panic::panic_any(list.len()),                       // @other
        "memory" => Vec::<u8>::with_capacity(list.len() << 60).leak().as_ptr() as usize, // @memory
        "tracked" => {
            insist(list.is_empty()); // @tracked
            0
        }
        "hook" => {
            survive(list.len());
            panic::set_hook(Box::new(|info| {
                eprintln!("{}", info);
                process::abort()
            }));
            panic!("a new story of {} parts", list.len()) // @hook
        }
        _ => {
            survive(list.len());
            give_up();
            0
        }
    }
}

fn main() {
    let way = std::env::args().nth(1).unwrap();
    let (started, has_started) = channel();
    // The nameless one gets to hold the other's handle.
    let started_too = started.clone();
    let clerk = thread::Builder::new().name("a clerk with a long name".into()).spawn(move || {
        started.send(()).unwrap();
        loop {
            thread::park()
        }
    });
    let handle = clerk.unwrap().thread().clone();
    thread::spawn(move || {
        started_too.send(()).unwrap();
        loop {
            thread::park();
            handle.unpark()
        }
    });
    has_started.iter().take(2).count();
    let worker = thread::Builder::new().name("worker".into()).spawn(move || die(&way, &[1, 2, 3]) + 1);
    println!("{}", worker.unwrap().join().is_ok());
}
