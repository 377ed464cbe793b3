//! Seeded mutation fuzzing of what the host reads from outside: frames, farm files, unit files.

use std::io;
use std::path::Path;

use crate::model::{Cable, ModelBoard, Resettable};
use queens::device::{ByteStream, Clock, Device, Event, Gateware, Order};
use queens::failure::exit_status;
use queens_protocol::{Progress, Report, ReportDecoder, UnitResult};
use queens_puzzle::Position;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::rig::LINK;
use super::{Folder, MILLISECOND};

const FARM: &str = include_str!("../../vectors/farm.toml");
const FARM_WORDS: &str = "[[device]]\n [device] [[ ]] = \" ' ''' { } , . \n \r \t # \\u0000 \u{feff} é 0 -1 255 256 \
    4294967296 1e400 nan 1979-05-27 true kind usb port board baud version threads engines reload 'sim' '1-:' '-'";
const UNITS: &str = "n,wa,wb,na,nb,ea,eb,sa,sb,weight\n10,1,5,6,3,2,9,1,9,8\n27,2,21,11,8,18,21,11,4,8\n9,1,,5,,2,,5,,8\n";
const UNIT_WORDS: &str = ", ; \t | \" \n \r # n wa sb 0 1 4 31 32 33 255 256 -1 1.0 é \u{feff}";

/// A few flips, cuts, copies and insertions of words.
fn mutate(bytes: &mut Vec<u8>, words: &[&str], random: &mut ChaCha8Rng) {
    for _ in 0..random.random_range(1..=3) {
        let start = random.random_range(0..=bytes.len());
        let span = start..bytes.len().min(start + (1 << random.random_range(0..6)));
        match (random.random_range(0..6), words.choose(random)) {
            (0, _) if start < bytes.len() => bytes[start] ^= 1 << random.random_range(0..8),
            (1, _) => drop(bytes.drain(span)),
            (2, _) => drop(bytes.splice(start..start, bytes[span].to_vec())),
            (3, Some(word)) => drop(bytes.splice(span, word.bytes())),
            (4, Some(word)) => drop(bytes.splice(start..start, word.bytes())),
            _ => bytes.insert(start, random.random()),
        }
    }
}

/// Every mutant must be read, or refused as bad input. Those that are read breed further.
fn fuzz_file(sample: &str, words: &str, cases: u32, read: impl Fn(&Path) -> anyhow::Result<()>) {
    let (folder, words) = (Folder::new(), words.split(' ').collect::<Vec<_>>());
    let path = folder.file("input", sample);
    read(Path::new(&path)).unwrap();
    let (mut corpus, mut random) = (
        vec![sample.as_bytes().to_vec()],
        ChaCha8Rng::seed_from_u64(0),
    );
    for _ in 0..cases {
        let mut bytes = corpus.choose(&mut random).unwrap().clone();
        mutate(&mut bytes, &words, &mut random);
        std::fs::write(&path, &bytes).unwrap();
        match read(Path::new(&path)) {
            Ok(()) => corpus.push(bytes),
            Err(error) => assert_eq!(exit_status(&error), 2, "{error}"),
        }
    }
    println!("{} of {cases} mutants were read", corpus.len());
    assert!(corpus.len() as u32 > cases / 50);
}

fn fuzz_files(cases: u32) {
    fuzz_file(FARM, FARM_WORDS, cases, |path| {
        queens::farm::read_farm_file(path).map(drop)
    });
    fuzz_file(UNITS, UNIT_WORDS, cases, |path| {
        queens::unit_file::read(path).map(drop)
    });
}

fn decode(decoder: &mut ReportDecoder, bytes: &[u8]) -> Vec<Report> {
    bytes
        .iter()
        .filter_map(|&byte| decoder.push(byte)?.ok())
        .collect()
}

/// The decoder gives no frame that was not sent, and the first whole one after any damage.
fn fuzz_decoder(cases: u32) {
    let (mut decoder, mut random) = (ReportDecoder::default(), ChaCha8Rng::seed_from_u64(0));
    let greeting = {
        let mut bytes = Vec::new();
        ModelBoard::new(23, 7, &Clock::manual())
            .read(&mut bytes)
            .unwrap();
        decode(&mut decoder, &bytes)[0]
    };
    for _ in 0..cases {
        let result = UnitResult {
            engine: random.random_range(0..128),
            tag: random.random_range(0..1 << 14),
            count: Some(random.random_range(0..1 << 48)),
            cycles: 0,
        };
        let sent = [greeting, Report::Result(Progress::default(), result)];
        let mut bytes: Vec<_> = sent.iter().flat_map(Report::encode).collect();
        mutate(&mut bytes, &[], &mut random);
        assert!(
            decode(&mut decoder, &bytes)
                .iter()
                .all(|report| sent.contains(report))
        );
        assert_eq!(decode(&mut decoder, &sent[1].encode()), [sent[1]]);
    }
}

/// A board that now and then sends nonsense under a sound CRC.
struct Babbler(ModelBoard, ChaCha8Rng);

impl ByteStream for Babbler {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write(bytes)
    }

    fn read(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let (Self(board, random), mut sound) = (self, Vec::new());
        board.read(&mut sound)?;
        for report in decode(&mut ReportDecoder::default(), &sound) {
            let mut frame = report.encode();
            let body = frame.len() - 5;
            if random.random_ratio(1, 12) {
                let digit = [0, 1, 127, random.random_range(0..128)];
                frame[random.random_range(1..body)] = *digit.choose(random).unwrap();
                let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&frame[..body]);
                let digits = (0..5).map(|at| ((u64::from(crc) | 7 << 32) >> (7 * at)) as u8 & 127);
                frame.splice(body.., digits);
            }
            bytes.extend(frame);
        }
        Ok(())
    }
}

impl Resettable for Babbler {
    fn press_reset(&mut self) {}
}

/// Past the decoder: whatever the frames say, the host neither panics nor answers a job twice.
fn fuzz_session(seeds: u64) {
    let mut answers = 0;
    for seed in 0..seeds {
        let clock = Clock::manual();
        let board = Babbler(
            ModelBoard::new(8, 2, &clock),
            ChaCha8Rng::seed_from_u64(seed),
        );
        let cable = Box::new(Cable::new("", board, &clock));
        let (mut device, mut events) = (Gateware::new(cable, LINK, clock.clone()), Vec::new());
        for job in 0..300 {
            let work = Position::empty(5).unwrap().into();
            device.order(Order::Resume);
            device.order(Order::Count { job, work });
            device.poll(&mut events);
            clock.advance(100 * MILLISECOND);
        }
        let mut answered = std::collections::HashSet::new();
        for event in events {
            if let Event::Answer(answer) = event {
                assert!(answered.insert(answer.job), "seed {seed}");
            }
        }
        answers += answered.len() as u64;
    }
    assert!(answers > 20 * seeds);
}

#[test]
fn files_survive_fuzzing() {
    fuzz_files(500);
}

#[test]
fn frames_survive_fuzzing() {
    fuzz_decoder(20_000);
    fuzz_session(20);
}

#[test]
#[ignore = "takes minutes"]
fn slow_files_and_frames_survive_long_fuzzing() {
    fuzz_files(20_000);
    fuzz_decoder(1_000_000);
    fuzz_session(1_000);
}
