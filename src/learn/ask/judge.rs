//! A program that labels models.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::project::Label;
use crate::{atomic, xmi};

/// Java, Python and Node exit with 1 when they crash or cannot start, so only what they print tells that from a verdict.
const SIGNS_OF_A_CRASH: [&str; 8] = [
    "Exception in thread \"",
    "Error: Could not find or load main class",
    "Error: Unable to access jarfile",
    "Error: A JNI error has occurred",
    "Error: LinkageError occurred",
    "Traceback (most recent call last):",
    "SyntaxError: ",
    "Node.js v",
];
/// How much of the end of a judge's output is read.
const OUTPUT_READ: u64 = 1 << 16;
const LINES_SHOWN: usize = 8;

/// A command that gets the path of a model, and exits with 0 if it is valid and with 1 if it is not.
#[derive(Clone, Debug)]
pub struct Judge {
    words: Vec<String>,
    patience: Duration,
}

impl Judge {
    /// Splits `command` by POSIX quoting. Each `{}` stands for the model's path; without one, the path comes last.
    pub fn new(command: &str, patience: Duration) -> Result<Judge> {
        let mut words = shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
            Diagnostic::error("the judge's command is empty, or has a quote that is not closed")
                .with_help("write it as in --judge 'java -jar validator.jar {}'")
        })?;
        if !words.iter().any(|word| word.contains("{}")) {
            words.push("{}".into());
        }
        Ok(Judge { words, patience })
    }

    /// The label of `model`, which the judge gets as a temporary file with this extension.
    pub fn label(&self, model: &Model, extension: &str) -> Result<Label> {
        let folder = tempfile::tempdir().map_err(|cause| Diagnostic::io("write", &std::env::temp_dir(), &cause))?;
        let path = folder.path().join("question").with_extension(extension);
        atomic::write(&path, xmi::write_for(model, &path).as_bytes())?;
        self.label_file(&path).map_err(|error| {
            // The user needs the model to find out what went wrong.
            let _ = folder.keep();
            error.with_help(format!("nothing was labelled; the model is in {}", path.display()))
        })
    }

    /// The label of a model that is in a file.
    pub fn label_file(&self, path: &Path) -> Result<Label> {
        let program = &self.words[0];
        let cannot_run = |cause| Diagnostic::error(format!("cannot run the judge `{program}`: {cause}"));
        let (status, output) = self.run(path).map_err(cannot_run)?;
        let has_crashed = output.lines().any(|line| SIGNS_OF_A_CRASH.iter().any(|sign| line.starts_with(sign)));
        let failure = match status {
            None => format!("gave no answer in {} s (see --judge-timeout)", self.patience.as_secs_f64()),
            Some(status) if status.success() => return Ok(Label::Valid),
            Some(status) if status.code() == Some(1) && !has_crashed => return Ok(Label::Invalid),
            Some(status) if status.code() == Some(1) => "crashed".into(),
            Some(status) => format!("ended with {status}, where 0 means valid and 1 invalid"),
        };
        let said: String = output.lines().take(LINES_SHOWN).map(|line| format!("\n  | {line}")).collect();
        Err(Diagnostic::error(format!("the judge `{program}` {failure}{said}")))
    }

    /// How the judge ended, unless it had to be stopped, and what it printed.
    fn run(&self, path: &Path) -> std::io::Result<(Option<std::process::ExitStatus>, String)> {
        let with_path = |word: &String| word.split("{}").map(OsString::from).collect::<Vec<_>>().join(path.as_os_str());
        // A file, unlike a pipe, never fills up and is not held open by what the judge leaves running.
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(&self.words[0])
            .args(self.words[1..].iter().map(with_path))
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;
        let status = child.wait_timeout(self.patience)?;
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        let mut bytes = Vec::new();
        output.seek(std::io::SeekFrom::Start(output.metadata()?.len().saturating_sub(OUTPUT_READ)))?;
        output.take(OUTPUT_READ).read_to_end(&mut bytes)?;
        Ok((status, String::from_utf8_lossy(&bytes).into_owned()))
    }
}
