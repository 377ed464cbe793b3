//! `queens estimate`: the total and the run time that a count would give, from a sample.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;
use queens_puzzle::{MAX_SIDE, colours, coronal, estimate, join};

use crate::board::Board;
use crate::estimate::{Array, Estimate, Fleet, Sampler, Timing};
use crate::failure::bad_input;
use crate::farm::{Demand, DeviceArguments, Farm, Roster, Wish, choose_method, parse_size, rings};
use crate::method::MethodName;
use crate::output::remark;
use crate::plan::{Method, Plan};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The side of the board, from 1 to 32
    #[arg(allow_negative_numbers = true, value_parser = value_parser!(u8).range(1..=i64::from(MAX_SIDE)))]
    n: u8,
    /// Estimate for this FPGA board, which need not be attached: a name, or a board file
    #[arg(long, conflicts_with_all = ["devices", "farm"])]
    board: Option<String>,
    /// Estimate for boards and cores that need not be here, such as ulx3s-85f=10,cpu=64
    #[arg(long, value_name = "LIST", conflicts_with_all = ["board", "devices", "farm"])]
    fleet: Option<Fleet>,
    /// How to count [default: as `queens count` would, or coronal with --board]
    #[arg(long, value_enum)]
    method: Option<MethodName>,
    /// Rings of queens that each coronal unit fixes
    #[arg(long, value_parser = value_parser!(u8).range(0..=2))]
    rings: Option<u8>,
    /// The most memory that each CPU thread uses, such as 256M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Random probes for the total; four times as many halve its interval
    #[arg(long, value_name = "K", default_value_t = 20_000, value_parser = value_parser!(u32).range(1000..=100_000_000))]
    probes: u32,
    /// How long to sample the run time; at least 8 samples are taken, however long they are
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(0..=86_400))]
    seconds: u32,
    /// Chooses the sample [default: a new one each time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    devices: DeviceArguments,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let estimate = arguments.estimate()?;
    let text = match json {
        true => estimate.json().to_string(),
        false => estimate.text(),
    };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

impl Arguments {
    fn estimate(&self) -> Result<Estimate> {
        let mut roster = self.devices.roster()?;
        let sampler = Sampler {
            threads: roster.threads,
            time: Duration::from_secs(self.seconds.into()),
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
        };
        let (plan, arrays) = match (&self.board, &self.fleet) {
            (Some(name), _) => self.on_board(&Board::find(name)?)?,
            (_, Some(fleet)) => self.on_fleet(fleet, &roster)?,
            _ => self.on_devices(&mut roster, sampler.time)?,
        };
        let cores = match &self.fleet {
            Some(fleet) => fleet.cores,
            None if self.board.is_none() && roster.has_cpu() => roster.threads,
            None => 0,
        };
        let sampler = Sampler {
            threads: if cores > 0 {
                cores.min(sampler.threads)
            } else {
                sampler.threads
            },
            ..sampler
        };
        let mut timings = Vec::new();
        for array in &arrays {
            let cost = sampler.engine_cycles(&plan, array)?;
            timings.push(Timing::of_array(array, cost, &plan));
        }
        let mut memory = None;
        if cores > 0 {
            let limit = self.memory.unwrap_or(join::DEFAULT_MEMORY);
            let cost = match plan.coronal_units() {
                Some(units) => sampler.coronal_seconds(units)?,
                None if plan.method() == Method::Join => {
                    memory = Some(join::memory_needed(self.n, limit).map_err(bad_input)?);
                    sampler.join_seconds(self.n, limit)?
                }
                None => {
                    memory = Some(colours::memory_needed(self.n));
                    sampler.colours_seconds(self.n)?
                }
            };
            timings.push(Timing::of_cpu(cores, cost, &plan));
        }
        let units = match plan.coronal_units() {
            Some(units) => units.clone(),
            None => coronal::Units::new(self.n, rings::choose(self.n, None))?,
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(roster.threads)
            .build()?;
        Ok(Estimate {
            total: pool.install(|| estimate::total(&units, self.probes, sampler.seed)),
            seed: sampler.seed,
            plan,
            timings,
            memory,
        })
    }

    fn wish(&self) -> Wish {
        Wish {
            n: self.n,
            method: self.method,
            rings: self.rings,
            ..Wish::default()
        }
    }

    /// The method that the flags name for boards, if any.
    fn design(&self) -> Result<Option<MethodName>> {
        if self.method == Some(MethodName::Join) {
            return Err(bad_input(
                "the join runs on the CPU: a board needs --method coronal or --method colours",
            ));
        }
        Ok(self.wish().decided()?.map(Method::name).or(self.method))
    }

    /// The run on boards of one design. Small coronal engines need more rings.
    fn plan_for(&self, arrays: &[Array]) -> Result<Plan> {
        let sizes = arrays.iter().map(|array| array.capacity.size);
        let method = match arrays[0].capacity.method {
            MethodName::Coronal => self.wish().coronal(sizes.min()),
            _ => Method::Colours,
        };
        Plan::new(self.n, method, None)
    }

    fn on_board(&self, board: &Board) -> Result<(Plan, Vec<Array>)> {
        let method = board.design_for(self.design()?)?.method;
        let arrays = vec![Array::of_board(board, method, 1, self.n)?];
        Ok((self.plan_for(&arrays)?, arrays))
    }

    /// Boards that cannot help are left out, as a farm would set them aside.
    fn on_fleet(&self, fleet: &Fleet, cpu: &Roster) -> Result<(Plan, Vec<Array>)> {
        if fleet.boards.is_empty() {
            let method = choose_method(&self.wish(), cpu, || Ok(Vec::new()))?;
            return Ok((Plan::new(self.n, method, None)?, Vec::new()));
        }
        let boards = fleet.find_boards()?;
        let has_colours = |(board, _): &(Board, u32)| board.design(MethodName::Colours).is_ok();
        let method =
            self.design()?
                .unwrap_or(match fleet.cores > 0 || boards.iter().any(has_colours) {
                    true => MethodName::Colours,
                    false => MethodName::Coronal,
                });
        let needed = match method {
            MethodName::Coronal => self.wish().coronal(Some(0)),
            _ => Method::Colours,
        };
        let (mut arrays, mut refusals) = (Vec::new(), Vec::new());
        for (board, copies) in &boards {
            let array = Array::of_board(board, method, *copies, self.n);
            match array.and_then(|array| array.check(self.n, needed).map(|()| array)) {
                Ok(array) => arrays.push(array),
                Err(error) => refusals.push(error),
            }
        }
        if arrays.is_empty() && fleet.cores == 0 {
            return Err(refusals.remove(0));
        }
        for refusal in refusals {
            remark(format!("Left out of the fleet: {refusal:#}"));
        }
        let plan = match method {
            MethodName::Coronal if arrays.is_empty() => {
                Plan::new(self.n, self.wish().coronal(None), None)
            }
            MethodName::Coronal => self.plan_for(&arrays),
            _ => Plan::new(self.n, Method::Colours, None),
        };
        Ok((plan?, arrays))
    }

    /// The run that `count` would make, and the gateware that would take part.
    fn on_devices(&self, roster: &mut Roster, time: Duration) -> Result<(Plan, Vec<Array>)> {
        let mut gateware = roster.clone();
        gateware.entries.retain(|entry| !entry.is_cpu());
        let mut early_farm = None;
        let method = choose_method(&self.wish(), roster, || {
            let listening = Farm::listen(&gateware, &Demand::default())?;
            early_farm.insert(listening).offers(roster, self.n)
        })?;
        let plan = Plan::new(self.n, method, None)?;
        let demand = Demand {
            memory: self.memory,
            ..Demand::of_plan(&plan)
        };
        roster.suit(&plan, &demand)?;
        if roster.is_cpu_only() {
            return Ok((plan, Vec::new()));
        }
        let farm = match early_farm {
            Some(mut farm) => farm.take_job(&gateware, &demand).map(|()| farm)?,
            None => Farm::open(&gateware, &demand)?,
        };
        Ok((plan, Array::of_farm(farm, time)?))
    }
}
