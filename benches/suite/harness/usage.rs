//! What a call or a process used. Outside Unix, CPU time and resident size read as zero.

// The standard library offers neither `getrusage` nor a count of allocated bytes.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::{Duration, Instant};

use mimalloc::MiMalloc;

const METER: &str = "--act-as-meter";

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Usage {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
}

pub fn of_call<T>(job: impl FnOnce() -> T) -> Usage {
    let (before, start) = (so_far(Whose::Own), Instant::now());
    let _dropped_later = job();
    Usage { wall: start.elapsed(), cpu: so_far(Whose::Own).cpu - before.cpu, peak_bytes: 0 }
}

/// Runs the binary from a fresh copy of this program, because a child's peak size starts at its parent's.
pub fn of_command(folder: &Path, arguments: &[OsString], statuses: &[i32]) -> Usage {
    let mut meter = Command::new(std::env::current_exe().unwrap());
    let output = meter.arg(METER).args(arguments).current_dir(folder).output().unwrap();
    let expected = output.status.code().is_some_and(|status| statuses.contains(&status));
    assert!(expected, "wellform {arguments:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn act_as_meter_if_asked() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == METER) {
        let start = Instant::now();
        let status = Command::new(env!("CARGO_BIN_EXE_wellform")).args(arguments).stdout(Stdio::null()).status();
        let usage = Usage { wall: start.elapsed(), ..so_far(Whose::Children) };
        println!("{}", serde_json::to_string(&usage).unwrap());
        std::process::exit(status.unwrap().code().unwrap_or(-1));
    }
}

enum Whose {
    Own,
    Children,
}

#[cfg(unix)]
fn so_far(whose: Whose) -> Usage {
    let whose = match whose {
        Whose::Own => libc::RUSAGE_SELF,
        Whose::Children => libc::RUSAGE_CHILDREN,
    };
    // SAFETY: `rusage` is plain numbers, and `getrusage` writes only to it.
    let used = unsafe {
        let mut used = std::mem::zeroed();
        libc::getrusage(whose, &mut used);
        used
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Usage {
        cpu: time(used.ru_utime) + time(used.ru_stime),
        peak_bytes: used.ru_maxrss as u64 * unit,
        ..Usage::default()
    }
}

#[cfg(not(unix))]
fn so_far(_: Whose) -> Usage {
    Usage::default()
}

/// The most bytes that `job` had allocated at once.
pub fn peak_heap<T>(job: impl FnOnce() -> T) -> u64 {
    HEAP.bytes.store(0, Relaxed);
    HEAP.peak.store(0, Relaxed);
    HEAP.counting.store(true, Relaxed);
    job();
    HEAP.counting.store(false, Relaxed);
    HEAP.peak.load(Relaxed) as u64
}

/// The binary's allocator, with a count that is off while time is measured.
struct Heap {
    counting: AtomicBool,
    bytes: AtomicI64,
    peak: AtomicI64,
}

#[global_allocator]
static HEAP: Heap = Heap { counting: AtomicBool::new(false), bytes: AtomicI64::new(0), peak: AtomicI64::new(0) };

impl Heap {
    fn count(&self, old: usize, new: usize) {
        if self.counting.load(Relaxed) {
            let change = new as i64 - old as i64;
            self.peak.fetch_max(self.bytes.fetch_add(change, Relaxed) + change, Relaxed);
        }
    }
}

// SAFETY: each call is passed on unchanged.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count(0, layout.size());
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.count(layout.size(), 0);
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.count(layout.size(), size);
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }
}
