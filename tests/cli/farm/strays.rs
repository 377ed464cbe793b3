//! Results that go astray: under another tag, or to another program.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use queens::device::{ByteStream, Clock, Work};

use super::ports::Socket;
use super::rig::board;
use super::{Background, Folder, MILLISECOND, queens};
use crate::model::ModelBoard;

/// Known answers are shallower.
fn is_deep(work: &Work) -> bool {
    matches!(work, Work::Position(position) if position.queens_left() > 8)
}

/// A board that is silent until its switch is on.
struct Late(ModelBoard, Arc<AtomicBool>);

impl ByteStream for Late {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write(bytes)
    }

    fn read(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.0.read(bytes)?;
        if !self.1.load(SeqCst) {
            bytes.clear();
        }
        Ok(())
    }
}

#[test]
fn what_a_result_under_a_neighbouring_tag_displaced_is_redone() {
    let folder = Folder::new();
    let units = queens("units 13 --rings 1").answer();
    let units: String = units.split_inclusive('\n').take(400).collect();
    let solve = format!("solve {} --audit 0", folder.file("units.csv", &units));
    let (has_erred, clock) = (Arc::new(AtomicBool::new(false)), Clock::system());
    let (switch, mut deep_units) = (Arc::clone(&has_erred), 0);
    let careless = board(4, MILLISECOND, &clock).labelling(move |work, tag| {
        deep_units += u32::from(is_deep(work));
        let errs = is_deep(work) && deep_units % 10 == 0;
        switch.fetch_or(errs, SeqCst);
        tag + u16::from(errs)
    });
    let careless = Socket::serve(folder.path("careless"), careless);
    let sound = Late(board(8, MILLISECOND, &clock), has_erred);
    let sound = Socket::serve(folder.path("sound"), sound);
    let outcome = queens(&format!(
        "{solve} --device {} --device {}",
        careless.path, sound.path
    ));
    assert!(outcome.stderr.contains("quarantined"), "{outcome:?}");
    assert_eq!(outcome.answer(), queens(&solve).answer());
}

#[test]
fn a_board_that_answers_under_unknown_tags_is_set_aside() {
    let folder = Folder::new();
    let board = board(2, MILLISECOND, &Clock::system())
        .labelling(|work, tag| tag + 5000 * u16::from(is_deep(work)));
    let socket = Socket::serve(folder.path("port"), board);
    queens(&format!("count 14 --wait 5 --device {}", socket.path))
        .assert_fails(1, "none of its units was waiting for");
}

/// serialport-rs#44.
#[test]
#[cfg(target_os = "linux")]
fn another_reader_of_the_port_is_named() {
    let folder = Folder::new();
    let socket = Socket::board(folder.path("port"), 100 * MILLISECOND);
    // The port is opened here, so that the reader has it before the host makes it exclusive.
    let flags = rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let port = rustix::fs::open(&socket.path, flags, rustix::fs::Mode::empty()).unwrap();
    let cat = Command::new("cat")
        .stdin(port)
        .stdout(Stdio::null())
        .spawn();
    let cat = Background(cat.unwrap());
    let mut count = Background::start(&format!("count 14 --rings 2 --device {}", socket.path));
    let mut lines = BufReader::new(count.0.stderr.take().unwrap()).lines();
    let warning = lines.find(|line| line.as_ref().unwrap().contains("bytes are being lost"));
    let warning = warning.expect("a warning").unwrap();
    assert!(
        warning.contains(&format!("cat (process {})", cat.0.id())),
        "{warning}"
    );
}
