//! Places or routes a netlist outside `queens build`, for work on the placer and the router:
//!
//! ```text
//! by_hand place 25k SEED < packed.json > placed.json
//! by_hand route chipdb-25k.bin < placed.json > wired.json
//! ```

use std::error::Error;
use std::io::{Write, read_to_string, stdin, stdout};
use std::time::Instant;

use queens_placer::{Router, place};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let start = Instant::now();
    let netlist = match arguments[..] {
        ["place", device, seed] => place(device, &read_to_string(stdin())?, seed.parse()?)?,
        ["route", database] => {
            let router = Router::new(std::fs::read(database)?).ok_or("an unknown database")?;
            let (routed, mhz) = router.route(&read_to_string(stdin())?, None)?;
            eprintln!("{mhz:.1} MHz after {:.0?}", start.elapsed());
            routed
        }
        _ => return Err("usage: by_hand place DEVICE SEED, or by_hand route DATABASE".into()),
    };
    Ok(stdout().write_all(netlist.as_bytes())?)
}
