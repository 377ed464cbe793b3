//! The link model for colours gateware, on units whose cycles come from the engine's model.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use queens::board::{Board, DesignChoice};
use queens::device::{Answer, Capacity, Event, FIRST_PATIENCE, Kind, Order, Profile, Work};
use queens::farm::{Role, SAMPLED_SHARE, Scheduler, Settings, StreamWork, default_audit};
use queens::method::colours::on_the_wire;
use queens::method::{Implementation, MethodName};
use queens_protocol::Identity;
use queens_protocol::colours::unit::UNIT_DIGITS;
use queens_protocol::layout::COUNT_BITS;
use queens_puzzle::colours::{Counter, Slices, Units};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::link::{LATENCIES_SECONDS, busy_shares};
use super::link_model::Link;

/// Neighbours in the numbering cost alike, so short units come in stretches that strain the link.
/// A run is therefore sampled at so many even places, and each stands for a stretch of units.
const PLACES: u64 = 24;
const STRETCH: usize = 1000;

/// The lengths of a whole run in small, in the order in which a host sends it.
fn run_of(n: u8, max_n: u8) -> Vec<u64> {
    let units = Units::new(n).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(n.into());
    let (mut lengths, spacing) = (Vec::new(), units.count() / PLACES);
    for place in 0..PLACES {
        let unit = units
            .get(place * spacing + random.random_range(..spacing))
            .unwrap();
        let slices: Vec<_> = unit.slices().split().collect();
        // One slice stands for its unit, and exponential lengths for its neighbours. Both make
        // the run more uneven than a real one.
        let cycles = |slice: &_| queens_sim::colours::cycles(max_n, &on_the_wire(slice));
        let mean = (slices.choose(&mut random).map_or(0, cycles) * slices.len() as u64) as f64;
        let length = |_| (-mean * (1.0 - random.random::<f64>()).ln()) as u64;
        lengths.extend((0..STRETCH).map(length));
    }
    lengths
}

fn link(board: &Board, design: &DesignChoice, latency_seconds: f64) -> Link {
    let identity = board.gateware(design).unwrap().identity().unwrap();
    let hertz = f64::from(identity.clock_khz) * 1e3;
    Link {
        identity,
        digits: UNIT_DIGITS,
        byte: (10.0 * hertz / f64::from(design.baud)) as u64,
        latency: (latency_seconds * hertz) as u64,
    }
}

#[test]
fn the_link_keeps_the_largest_boards_colours_engines_busy() {
    let board = Board::find("ulx3s-85f").unwrap();
    let shipped = board.design(MethodName::Colours).unwrap();
    // More engines and a faster clock than the chip has room for, as a margin.
    let larger = DesignChoice {
        engines: 45,
        clock_mhz: 200.0,
        ..shipped
    };
    let links = [shipped, larger]
        .map(|design| LATENCIES_SECONDS.map(|latency| link(&board, &design, latency)));
    for n in 24..=29 {
        let lengths = run_of(n, 29);
        for links in &links {
            let identity = links[0].identity;
            let hertz = f64::from(identity.clock_khz) * 1e3;
            let seconds = lengths.iter().sum::<u64>() as f64 / lengths.len() as f64 / hertz;
            let [busy, lagging] = links.each_ref().map(|link| link.busy_share(&lengths));
            println!(
                "N = {n}: units of {seconds:.3} s on {} engines, busy {busy:.3}, or {lagging:.3} lagging",
                identity.engines
            );
            assert!(busy > 0.95);
        }
    }
}

#[test]
#[ignore = "takes a minute"]
fn slow_the_link_keeps_the_largest_artix_busy_at_the_slowest_baud_rate() {
    for n in 26..=30 {
        let link = shipped_link("qmtech-a200t", n, LATENCIES_SECONDS[1]);
        let busy = link.busy_share(&run_of(n, 30));
        println!("N = {n}: busy {busy:.3}");
        assert!(busy > 0.95);
    }
}

/// What a sound board did in a run in small.
#[derive(Default)]
struct Shift {
    /// The lengths of its jobs, and of the CPU's.
    board: Vec<u64>,
    cpu: Vec<u64>,
    /// The share of its engines' time for which the scheduler had given them a job.
    fed: f64,
}

/// Takes units of these lengths through the real scheduler, on a board and one thread that audits
/// as fast as four of its engines.
fn shift(n: u8, lengths: &[u64], identity: Identity, audit: f64) -> Shift {
    let units = Units::new(n).unwrap();
    let works = units.iter_from(0).map(|unit| Work::from(unit.slices()));
    let works: Vec<_> = works.take(lengths.len()).collect();
    let images = |(work, &length): (&Work, _)| {
        (0..8)
            .map(|choice| work.image(choice))
            .chain([*work])
            .map(move |image| (format!("{image:?}"), length))
            .collect::<Vec<_>>()
    };
    let lengths: HashMap<_, _> = works.iter().zip(lengths).flat_map(images).collect();
    let mut scheduler = Scheduler::new(Settings {
        audit,
        ..Settings::default()
    });
    let engines = identity.engines;
    let board = Profile {
        name: "board".into(),
        kind: Kind::Gateware(Capacity::of_greeting(&identity).unwrap()),
        engines: engines.into(),
        identity: Some(identity),
    };
    let devices = [(Profile::cpu(1), Role::Auditor), (board, Role::Counter)];
    let ready = |(profile, role): (Profile, _)| {
        (
            scheduler.add(profile.name.clone(), role),
            Event::Ready(profile),
        )
    };
    let mut events: Vec<_> = devices.map(ready).into();
    events.insert(0, (1, Event::Testing { identity, engines }));
    let mut workload = StreamWork::new(works.into_iter(), None, |_| Ok(()));

    // When each engine of each device is next free, and the answers that are on their way.
    let mut free = [vec![0], vec![0; engines.into()]];
    let (mut coming, mut now, mut shift) = (BTreeMap::new(), 0, Shift::default());
    let time = |cycles: u64| Duration::from_micros(cycles * 1000 / u64::from(identity.clock_khz));
    while !scheduler
        .step(events.drain(..), &mut workload, time(now))
        .unwrap()
    {
        for (device, order) in scheduler.take_orders() {
            let (given, implementation) = match order {
                Order::Count { job, work } => (vec![(job, work)], None),
                Order::CountBatch { jobs, .. } => (jobs, Some(Implementation::Tuned)),
                other => panic!("{other:?}"),
            };
            for (job, work) in given {
                let cycles = lengths[&format!("{work:?}")];
                [&mut shift.cpu, &mut shift.board][device].push(cycles);
                let (end, engine) = free[device].iter_mut().zip(0..).min().unwrap();
                *end = now.max(*end) + cycles / [4, 1][device];
                let answer = Answer {
                    job,
                    // Counts differ about as much as lengths do.
                    count: Some(16 * cycles),
                    engine,
                    cycles,
                    implementation,
                };
                coming.insert((*end, device, job), Event::Answer(answer));
            }
        }
        let ((end, device, _), answer) = coming.pop_first().expect("the run is not over");
        events.push((device, answer));
        now = end;
    }
    shift.fed = shift.board.iter().sum::<u64>() as f64 / (now * u64::from(engines)) as f64;
    shift
}

/// A board's shipped design for N, on its link.
fn shipped_link(board: &str, n: u8, latency_seconds: f64) -> Link {
    let board = Board::find(board).unwrap();
    let design = board
        .designs()
        .find(|design| design.method == MethodName::Colours && design.max_n >= n)
        .unwrap();
    link(&board, &design, latency_seconds)
}

#[test]
fn the_default_checks_cost_a_sound_board_under_a_hundredth_of_its_speed() {
    let link = shipped_link("ulx3s-85f", 27, LATENCIES_SECONDS[0]);
    let time = |jobs: &[u64]| jobs.iter().sum::<u64>() as f64 / link.busy_share(jobs);
    let lengths = run_of(27, 29);
    // As if the board had to wait for each of the CPU's jobs.
    let Shift { board, cpu, .. } = shift(27, &lengths, link.identity, SAMPLED_SHARE);
    let jobs = [board, cpu].concat();
    let loss = 1.0 - time(&lengths) / time(&jobs);
    println!(
        "{} jobs for {} units: {:.3} % slower",
        jobs.len(),
        lengths.len(),
        100.0 * loss
    );
    assert!(jobs.len() > lengths.len() && loss < 0.01);
}

#[test]
fn the_engines_stay_busy_while_every_unit_of_30_is_counted_twice() {
    let lengths = run_of(30, 30);
    for name in ["ulx3s-85f", "colorlight-5a-75b"] {
        let link = shipped_link(name, 30, LATENCIES_SECONDS[1]);
        let shift = shift(30, &lengths, link.identity, default_audit(30, true));
        let busy = shift.fed * link.busy_share(&shift.board);
        let (own, cpu) = (shift.board.len(), shift.cpu.len());
        println!(
            "{name}: {own} jobs and the CPU {cpu}, fed {:.4}, busy {busy:.4}",
            shift.fed
        );
        assert!(own + cpu >= 2 * lengths.len() && busy > 0.95);
    }
}

/// A colour has the most placements when its lines keep to the edges, so the costliest units have
/// their dark lines all there, or all in the centre. The sum of their slices is estimated from a few.
fn check_longest_units(samples: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(30);
    let units =
        [0x780F, 0x07F0, 0x03F0, 0x03E0, 0x03C0].map(|lines| Slices::unit(30, lines, lines));
    for unit in units.map(Result::unwrap) {
        let slices: Vec<_> = unit.split().collect();
        let sample: Vec<_> = slices.choose_multiple(&mut random, samples).collect();
        let scaled = |sum: u64| sum / samples as u64 * slices.len() as u64;
        let cycles = |exchanged| {
            let wire = |slice: &&_| queens_protocol::colours::Slices {
                exchanged,
                ..on_the_wire(slice)
            };
            let each = sample
                .iter()
                .map(|slice| queens_sim::colours::cycles(30, &wire(slice)));
            scaled(each.sum())
        };
        let count = |slice| {
            Counter::new()
                .count(slice, &AtomicBool::new(false))
                .unwrap()
        };
        // The engine's weights are at most six.
        let count = scaled(6 * sample.iter().copied().map(count).sum::<u64>());
        let cycles = cycles(false).max(cycles(true));
        println!(
            "{:#06x}: {cycles:.1e} cycles, counts {count:.1e}",
            unit.even_rows()
        );
        assert!(2 * cycles < FIRST_PATIENCE && 4 * count < 1 << COUNT_BITS);
    }
}

#[test]
fn the_longest_units_of_30_seem_neither_hung_nor_too_large() {
    check_longest_units(1);
}

#[test]
#[ignore = "takes a minute"]
fn slow_nor_do_they_by_more_of_their_slices() {
    check_longest_units(4);
}

#[test]
#[ignore = "needs Verilator"]
fn the_model_agrees_with_two_simulated_colours_engines() {
    let units = |n| {
        let (units, mut random) = (Units::new(n).unwrap(), ChaCha8Rng::seed_from_u64(n.into()));
        let pick = |_| {
            units
                .get(random.random_range(..units.count()))
                .unwrap()
                .slices()
        };
        (0..60).map(pick).collect()
    };
    let design = queens_hdl::colours::Design::for_simulation(29, 2);
    // The model errs most at N = 7, whose units are about as long as their frames.
    let shares = busy_shares(design.into(), UNIT_DIGITS, 0.03, &[1, 7, 12].map(units));
    assert!(shares[0] < shares[2] && shares[2] > 0.85, "{shares:?}");
}
