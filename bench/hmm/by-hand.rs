//! The ten best routes of `problem.rkt`, by a Viterbi pass that keeps ten paths to each room.

const ROOMS: usize = 5;
const BEST: usize = 10;
/// The rank of going ahead by 0, 1 and 2 rooms.
const MOVES: [u32; 3] = [2, 0, 3];

/// A path to a room: its cost, the room before, and which of the paths to that room it extends.
#[derive(Clone, Copy)]
struct Path {
    cost: u32,
    before: u8,
    extends: u8,
}

const NO_PATH: Path = Path { cost: u32::MAX / 2, before: 0, extends: 0 };

type Column = [[Path; BEST]; ROOMS];

fn main() {
    let size = std::env::args().nth(1).and_then(|size| size.parse().ok()).expect("usage: by-hand SIZE");
    let readings = readings(size);
    let mut trellis = vec![[[NO_PATH; BEST]; ROOMS]];
    trellis[0].iter_mut().for_each(|paths| paths[0].cost = 0);
    for (time, &reading) in readings.iter().enumerate() {
        trellis.push(std::array::from_fn(|room| paths_to(room, reading, &trellis[time])));
    }
    let mut ends: Vec<_> = (0..ROOMS).flat_map(|room| (0..BEST).map(move |path| (room, path))).collect();
    ends.sort_by_key(|&(room, path)| trellis[size][room][path].cost);
    let costs: Vec<_> = ends[..BEST].iter().map(|&end| cost(end, &trellis, &readings).to_string()).collect();
    println!("({})", costs.join(" "));
}

fn readings(size: usize) -> Vec<usize> {
    let mut state = 1;
    let reading = |time: usize| {
        state = state * 48271 % 2_147_483_647;
        let luck = state % 20;
        (time + time / 12 + if luck < 4 { luck + 1 } else { 0 }) % ROOMS
    };
    (0..size).map(reading).collect()
}

fn misreading(room: usize, reading: usize) -> u32 {
    if room == reading { 0 } else { 3 }
}

/// Merges the sorted paths to the three rooms that lead to this one.
fn paths_to(room: usize, reading: usize, column: &Column) -> [Path; BEST] {
    let mut taken = [0; MOVES.len()];
    std::array::from_fn(|_| {
        let before = |steps: usize| (room + ROOMS - steps) % ROOMS;
        let offers =
            (0..MOVES.len()).map(|steps| (column[before(steps)][taken[steps]].cost + MOVES[steps], steps));
        let (cost, steps) = offers.min().expect("there are moves");
        taken[steps] += 1;
        Path {
            cost: cost + misreading(room, reading),
            before: before(steps) as u8,
            extends: taken[steps] as u8 - 1,
        }
    })
}

/// Follows a route back from its end, and adds up its ranks.
fn cost((mut room, mut path): (usize, usize), trellis: &[Column], readings: &[usize]) -> u32 {
    let mut total = 0;
    for (column, &reading) in trellis[1..].iter().zip(readings).rev() {
        let Path { before, extends, .. } = column[room][path];
        total += MOVES[(room + ROOMS - usize::from(before)) % ROOMS] + misreading(room, reading);
        (room, path) = (before.into(), extends.into());
    }
    total
}
