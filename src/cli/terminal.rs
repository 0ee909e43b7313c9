//! Standard output for results; standard error for complaints and progress.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle, WeakProgressBar};

use crate::diagnostic::{Diagnostic, Result};
use crate::report::Palette;

const BUFFER_BYTES: usize = 1 << 16;
/// Work that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

static OUTPUT_CLOSED: AtomicBool = AtomicBool::new(false);
static BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Writes a result to standard output. A closed pipe is no error, so the command still ends with its own status.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut output = Output::default();
    output.add(write)?;
    output.flush()
}

/// Standard output for a result that comes in many small parts. Unless it is a terminal, they are passed on in bulk.
#[derive(Debug)]
pub struct Output {
    buffer: BufWriter<AutoStream<io::Stdout>>,
    is_terminal: bool,
}

impl Default for Output {
    fn default() -> Output {
        let buffer = BufWriter::with_capacity(BUFFER_BYTES, AutoStream::always(io::stdout()));
        Output { buffer, is_terminal: io::stdout().is_terminal() }
    }
}

impl Output {
    /// Writes a part, unless nobody reads any more.
    pub fn add(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match self.is_terminal {
            _ if output_closed() => Ok(()),
            true => hiding_progress(|| write(&mut self.buffer).and_then(|()| self.buffer.flush())),
            false => write(&mut self.buffer),
        };
        match written {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => OUTPUT_CLOSED.store(true, Ordering::Relaxed),
            Err(cause) => return Err(Diagnostic::error(format!("cannot write the output: {cause}"))),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Passes on what has been written. Call it at the end, and before writing to standard error.
    pub fn flush(&mut self) -> Result<()> {
        self.add(|out| out.flush())
    }
}

/// Whether nobody reads standard output any more, so that a command which streams its results can stop.
pub fn output_closed() -> bool {
    OUTPUT_CLOSED.load(Ordering::Relaxed)
}

/// The colours for standard output: none unless it is a terminal and `NO_COLOR` is unset.
pub fn palette() -> Palette {
    palette_of(&io::stdout())
}

fn palette_of(stream: &impl RawStream) -> Palette {
    if AutoStream::choice(stream) == ColorChoice::Never { Palette::PLAIN } else { Palette::COLOURED }
}

/// Prints errors, warnings and notes on standard error.
pub fn complain<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let palette = palette_of(&io::stderr());
    to_stderr(|out| diagnostics.into_iter().try_for_each(|diagnostic| palette.write_diagnostic(out, diagnostic)));
}

/// Prints a line on standard error that says what the command found or did.
pub fn say(line: impl std::fmt::Display) {
    to_stderr(|out| writeln!(out, "{line}"));
}

/// Writes a part of a dialogue on standard error, with that stream's colours.
pub fn converse(write: impl FnOnce(&mut dyn Write, Palette) -> io::Result<()>) {
    to_stderr(|out| write(out, palette_of(&io::stderr())));
}

fn to_stderr(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    hiding_progress(|| {
        let mut out = BufWriter::new(AutoStream::always(io::stderr().lock()));
        // There is nowhere left to report a failure to.
        let _ = write(&mut out).and_then(|()| out.flush());
    });
}

fn hiding_progress<T>(job: impl FnOnce() -> T) -> T {
    let bar = BAR.lock().unwrap_or_else(PoisonError::into_inner).as_ref().and_then(WeakProgressBar::upgrade);
    match bar {
        Some(bar) => bar.suspend(job),
        None => job(),
    }
}

/// A progress bar on standard error. It appears only in a terminal, once the work has taken a while, and it vanishes
/// when dropped. It can be shared between threads.
#[derive(Debug)]
pub struct Progress(ProgressBar);

impl Progress {
    /// Starts work whose size is not known yet.
    pub fn new(message: impl Into<String>) -> Progress {
        let bar = ProgressBar::hidden().with_style(style("{spinner} {msg} {elapsed}")).with_message(message.into());
        if io::stderr().is_terminal() {
            let weak = bar.downgrade();
            *BAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(weak.clone());
            std::thread::spawn(move || {
                std::thread::sleep(PATIENCE);
                if let Some(bar) = weak.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Progress(bar)
    }

    /// Says what is being done now.
    pub fn say(&self, message: impl Into<String>) {
        self.0.set_message(message.into());
    }

    /// Starts a stage of `steps` steps.
    pub fn stage(&self, message: impl Into<String>, steps: usize) {
        self.0.set_style(style("{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}"));
        self.0.set_message(message.into());
        self.0.set_length(steps as u64);
        self.0.set_position(0);
    }

    /// Counts one more step as done.
    pub fn step(&self) {
        self.0.inc(1);
    }

    /// Says how many steps are done.
    pub fn set(&self, done: usize) {
        self.0.set_position(done as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are well formed").progress_chars("=> ")
}
