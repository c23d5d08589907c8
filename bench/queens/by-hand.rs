//! The search of `problem.rkt`, with the same test of each square, by plain backtracking.

fn main() {
    let size = std::env::args().nth(1).and_then(|size| size.parse().ok()).expect("usage: by-hand SIZE");
    println!("{}", completions(&mut Vec::new(), size));
}

fn completions(placed: &mut Vec<usize>, size: usize) -> u64 {
    if placed.len() == size {
        return 1;
    }
    let mut count = 0;
    for column in 0..size {
        let is_clear =
            |(&other, distance): (&usize, usize)| other != column && other.abs_diff(column) != distance;
        if placed.iter().rev().zip(1..).all(is_clear) {
            placed.push(column);
            count += completions(placed, size);
            placed.pop();
        }
    }
    count
}
