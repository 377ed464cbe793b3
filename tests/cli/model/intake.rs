//! Reads the host's frames of either protocol back into work.

use queens_protocol::{FrameError, Masks, colours};
use queens_puzzle::Position;
use queens_puzzle::colours::{Slices, Unit};

use queens::device::Work;

#[derive(Clone, Copy)]
pub(super) struct Queued {
    pub engine: Option<u8>,
    pub tag: u16,
    pub work: Work,
}

pub(super) enum Command {
    Reset { run: u16, active_engines: u8 },
    Unit { sequence: u8, unit: Queued },
}

pub(super) enum Intake {
    Coronal(queens_protocol::CommandDecoder, u8),
    Colours(colours::CommandDecoder),
}

fn position(side: u8, masks: Masks) -> Work {
    let position = Position::from_masks(
        side,
        masks.rows,
        masks.columns,
        masks.sums,
        masks.differences,
    );
    position
        .expect("the host sends only balanced positions")
        .into()
}

fn slices(sent: colours::Slices) -> Work {
    let (n, rows, columns) = (sent.n, sent.even_rows.into(), sent.even_columns.into());
    let unit = match sent.scaled {
        true => Unit::new(n, rows, columns).map(|unit| unit.slices()),
        false => Slices::unit(n, rows, columns),
    };
    let unit = unit.expect("the host sends only legal units");
    let run = unit.within(sent.first_odd_rows..=sent.last_odd_rows);
    let exchanged = || run.images().into_iter().find(Slices::is_exchanged);
    sent.exchanged
        .then(exchanged)
        .flatten()
        .unwrap_or(run)
        .into()
}

impl Intake {
    pub fn coronal(side: u8) -> Self {
        Self::Coronal(queens_protocol::CommandDecoder::new(side), side)
    }

    pub fn colours() -> Self {
        Self::Colours(colours::CommandDecoder::default())
    }

    pub fn push(&mut self, byte: u8) -> Option<Result<Command, FrameError>> {
        use colours::Command as Colours;
        use queens_protocol::Command as Coronal;
        let unit = |sequence, engine, tag, work| Command::Unit {
            sequence,
            unit: Queued { engine, tag, work },
        };
        Some(match self {
            Self::Coronal(decoder, side) => decoder.push(byte)?.map(|command| match command {
                Coronal::Reset {
                    run,
                    active_engines,
                } => Command::Reset {
                    run,
                    active_engines,
                },
                Coronal::Unit {
                    sequence,
                    engine,
                    tag,
                    masks,
                } => unit(sequence, engine, tag, position(*side, masks)),
            }),
            Self::Colours(decoder) => decoder.push(byte)?.map(|command| match command {
                Colours::Reset {
                    run,
                    active_engines,
                } => Command::Reset {
                    run,
                    active_engines,
                },
                Colours::Unit {
                    sequence,
                    engine,
                    tag,
                    slices: sent,
                } => unit(sequence, engine, tag, slices(sent)),
            }),
        })
    }
}
