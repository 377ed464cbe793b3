//! Ctrl-C, SIGTERM and a closed terminal. A run that expects a signal stops cleanly; otherwise, and
//! on a second one, the process clears up and ends at once, which a ledger survives.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

const LOOK_EVERY: Duration = Duration::from_millis(25);
/// `timeout` and its like signal the process and then its group, which is one request.
const ECHO: Duration = Duration::from_secs(1);

static EXPECTING: AtomicUsize = AtomicUsize::new(0);
static HAS_EXPECTED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);

/// The latest signal's number, or 0. It is followed on a thread of its own, so that a second signal
/// works while the run is blocked.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    std::thread::spawn(follow);
    Arc::default()
});

/// While one of these lives, the first signal is only noted.
pub struct Interruption(());

fn follow() {
    let wait = || loop {
        match CAUGHT.swap(0, SeqCst) {
            0 => std::thread::sleep(LOOK_EVERY),
            signal => break signal as c_int,
        }
    };
    let signal = wait();
    if EXPECTING.load(SeqCst) > 0 {
        HAS_COME.store(true, SeqCst);
        let first = Instant::now();
        while first.elapsed() < ECHO {
            wait();
        }
    }
    super::clear_up();
    if !HAS_EXPECTED.load(SeqCst) {
        // A shell leaves its loop only if the command has died of the signal.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    signal_hook::low_level::exit(1)
}

fn catch(signal: c_int) {
    signal_hook::flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize)
        .expect("this signal can be caught");
}

/// Catches the signals that would end the process, but not one that `nohup` or a shell has turned off.
#[cfg(target_os = "linux")]
pub(super) fn watch() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    [SIGINT, SIGTERM, signal_hook::consts::SIGHUP]
        .into_iter()
        .filter(|signal| ignored.is_some_and(|mask| mask >> (signal - 1) & 1 == 0))
        .for_each(catch);
}

#[cfg(not(target_os = "linux"))]
pub(super) fn watch() {
    [SIGINT, SIGTERM].into_iter().for_each(catch);
}

impl Interruption {
    /// Takes charge of the signals.
    pub fn expect() -> Self {
        EXPECTING.fetch_add(1, SeqCst);
        if !HAS_EXPECTED.swap(true, SeqCst) {
            [SIGINT, SIGTERM].into_iter().for_each(catch);
        }
        Self(())
    }

    /// Whether the run has been asked to stop.
    pub fn has_come(&self) -> bool {
        HAS_COME.load(SeqCst)
    }

    /// The same, for a loop that watches a flag.
    pub fn flag(&self) -> &AtomicBool {
        &HAS_COME
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        EXPECTING.fetch_sub(1, SeqCst);
    }
}
