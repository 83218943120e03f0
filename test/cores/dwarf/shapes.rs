fn main() {
    let total: usize = std::env::args().map(|word| word.len()).sum();
    std::process::exit(total as i32);
}
