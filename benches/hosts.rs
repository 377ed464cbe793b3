//! 200 modelled hosts share an N = 27 run on a private PostgreSQL server.
//!
//! Each host is a thread with its own connection, which leases, records and renews through the
//! code that `queens count` uses. Only its devices are modelled: they make up counts at a set rate.

#[path = "../tests/cli/ledger/server.rs"]
mod server;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use queens::farm::{Counted, LedgerWork, Workload};
use queens::ledger::{self, Audit, Independence, Location, Source};
use queens::plan::{Method, Plan};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use server::{Server, query};

const HOSTS: u64 = 200;
const BOARDS: usize = 8;
const STEP: Duration = Duration::from_millis(200);

struct Host {
    work: LedgerWork,
    boards: [Arc<Source>; BOARDS],
    random: ChaCha8Rng,
    /// Hosts of a real run neither save nor finish their ranges in step.
    started: Instant,
}

#[derive(Default)]
struct Delivered {
    units: u64,
    ranges: u64,
    longest_wait: Duration,
}

impl Host {
    fn new(location: &Location, plan: &Plan, number: u64) -> Result<Self> {
        let board = |board| Source {
            host: format!("host-{number}"),
            device: format!("usb-1-{board}"),
            design: "model".into(),
        };
        Ok(Self {
            work: LedgerWork::new(ledger::open_run(location, plan)?)?,
            boards: std::array::from_fn(board).map(Arc::new),
            random: ChaCha8Rng::seed_from_u64(number),
            started: Instant::now(),
        })
    }

    fn run(&mut self, plan: &Plan, units_a_second: f64, time: Duration) -> Result<Delivered> {
        let (start, mut delivered) = (Instant::now(), Delivered::default());
        std::thread::sleep(Duration::from_secs(1).mul_f64(self.random.random()));
        while start.elapsed() < time {
            let (step, now) = (Instant::now(), self.started.elapsed());
            let due = (start.elapsed().as_secs_f64() * units_a_second) as u64;
            // Boards that wait for the ledger cannot make up for more than they hold.
            for _ in delivered.units..due.min(delivered.units + 2 * units_a_second as u64) {
                let Some(task) = self.work.next(now)? else {
                    break;
                };
                delivered.units += 1;
                delivered.ranges += u64::from(task.index % plan.range_size() == 0);
                self.work.settle(Counted {
                    index: task.index,
                    cycles: 0,
                    count: self.random.random_range(0..200_000_000),
                    source: self.boards[self.random.random_range(0..BOARDS)].clone(),
                    audit: self.random.random_bool(0.002).then(|| Audit {
                        independence: Independence::Device,
                        by: Some(self.boards[0].clone()),
                    }),
                })?;
            }
            self.work.tick(now, false)?;
            delivered.longest_wait = delivered.longest_wait.max(step.elapsed());
            std::thread::sleep(STEP);
        }
        self.work.tick(self.started.elapsed(), false)?;
        Ok(delivered)
    }
}

fn main() -> Result<()> {
    let server = Server::start("max_connections = 220\nshared_buffers = 128MB");
    let url = server.database("run");
    let (location, plan) = (
        url.parse()?,
        Plan::new(27, Method::Coronal { rings: 2 }, None)?,
    );
    let figure = |sql: &str| query(&url, &format!("SELECT {sql}")).parse::<f64>();
    let size = || figure("pg_database_size('run')");
    let log = || figure("pg_current_wal_lsn() - '0/0'");

    let hosts = (0..HOSTS).map(|number| Host::new(&location, &plan, number));
    let mut hosts = hosts.collect::<Result<Vec<_>>>()?;
    let (empty, mut offered) = (size()?, 0);
    println!(
        "{HOSTS} hosts; the empty database has {:.1} MB",
        empty / 1e6
    );
    println!("units/s a host   units/s  leases/s  longest wait  log MB/s  database MB");
    // Eight fast boards on each host, and then far more than any real host has.
    for (rate, seconds) in [(100.0, 45), (4000.0, 15)] {
        let (start, log_before, time) = (Instant::now(), log()?, Duration::from_secs(seconds));
        let tallies = std::thread::scope(|scope| {
            let threads = hosts
                .iter_mut()
                .map(|host| scope.spawn(|| host.run(&plan, rate, time)));
            let threads: Vec<_> = threads.collect();
            let tallies = threads
                .into_iter()
                .map(|thread| thread.join().expect("no panic"));
            tallies.collect::<Result<Vec<_>>>()
        })?;
        let seconds = start.elapsed().as_secs_f64();
        let sum = |part: fn(&Delivered) -> u64| tallies.iter().map(part).sum::<u64>();
        offered += sum(|delivered| delivered.units);
        let longest = tallies.iter().map(|delivered| delivered.longest_wait).max();
        println!(
            "{rate:>14} {:>9.0} {:>9.1} {:>11.2} s {:>9.1} {:>12.1}",
            sum(|delivered| delivered.units) as f64 / seconds,
            sum(|delivered| delivered.ranges) as f64 / seconds,
            longest.unwrap_or_default().as_secs_f64(),
            (log()? - log_before) / 1e6 / seconds,
            size()? / 1e6,
        );
    }
    hosts.iter_mut().try_for_each(|host| host.work.close())?;
    let stored = hosts[0].work.ledger().progress()?.units_done;
    ensure!(
        stored == offered,
        "{offered} units were counted, and {stored} stored"
    );
    drop(hosts);
    query(&url, "VACUUM FULL");
    let each = (size()? - empty) / stored as f64;
    println!("all {stored} units are stored, in {each:.2} bytes each once dead rows are vacuumed");
    Ok(())
}
