//! `diagnose WEATHER READING...` prints the five likeliest sets of faults.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let weather = arguments.next().ok_or("usage: diagnose WEATHER READING...")?;
    let readings = arguments.map(|reading| reading.parse()).collect::<Result<Vec<i64>, _>>()?;
    for row in pump::likely_faults(readings, weather)?.top::<Vec<String>>(5)? {
        let faults = if row.value.is_empty() { "no fault".to_owned() } else { row.value.join(" and ") };
        println!("rank {}: {faults}", row.rank);
    }
    Ok(())
}
