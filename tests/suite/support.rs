//! Runs the binary in a scratch folder.

// Each helper is used by some modules only, and some on one platform only.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The absolute path of a file in the checkout, such as `fixtures/check/shop.ecore`.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder that is deleted at the end of the test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::Builder::new().prefix("wellform").tempdir().unwrap())
    }

    /// A scratch folder with the contents of a folder of the checkout.
    pub fn copy_of(folder: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch.copy(folder, "");
        scratch
    }

    /// Copies a file or a folder of the checkout to `to`.
    pub fn copy(&self, from: &str, to: &str) -> &Scratch {
        copy(&checkout(from), &self.path(to));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and makes its folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Scratch {
        write(&self.path(name), content.as_ref());
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, ready to run in this folder. `args` are split as a shell would.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wellform"));
        command.args(shlex::split(args).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the binary in this folder.
    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }
}

fn copy(from: &Path, to: &Path) {
    if !from.is_dir() {
        return write(to, &fs::read(from).unwrap());
    }
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A finished run. The assertions chain: `run.exits(1).prints("…").complains("…")`.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        self.expect(self.status == Some(status), &format!("exit status {status}"));
        self
    }

    /// Asserts that standard output has `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        self.expect(self.stdout.contains(text), &format!("{text:?} on standard output"));
        self
    }

    /// Asserts that standard error has `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Run {
        self.expect(self.stderr.contains(text), &format!("{text:?} on standard error"));
        self
    }

    /// Asserts that neither stream has `text`.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Run {
        self.expect(!self.stdout.contains(text) && !self.stderr.contains(text), &format!("no {text:?}"));
        self
    }

    /// Standard output, as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        let parsed = serde_json::from_str(&self.stdout);
        self.expect(parsed.is_ok(), "JSON");
        parsed.unwrap()
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str) {
        let Run { status, stdout, stderr } = self;
        assert!(holds, "expected {what}\n--- status {status:?}\n--- stdout\n{stdout}--- stderr\n{stderr}");
    }
}
