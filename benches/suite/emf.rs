//! EMF loading the same metamodels. It needs Java and Debian's `libeclipse-emf-ecore-xmi-java`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::harness::{Case, Row, Usage};
use crate::inputs::checkout;

/// EMF's time has settled by the fifth.
const ROUNDS: &str = "10";

/// The fastest of several rounds in one virtual machine. Its CPU time leaves out the compiler and the garbage collector.
pub fn load(case: &Case, files: &[PathBuf]) -> Row {
    let list = case.folder().join("files");
    fs::write(&list, files.iter().map(|file| format!("{}\n", file.display())).collect::<String>()).unwrap();
    let jars = ["common", "ecore", "ecore-xmi"].map(|name| format!("/usr/share/java/eclipse-emf-{name}.jar"));
    let mut java = Command::new("java");
    java.env("LC_ALL", "C.UTF-8")
        .args(["-cp", &jars.join(":")])
        .arg(checkout("benches/suite/EmfLoad.java"))
        .arg(ROUNDS);
    let output = java.stdin(File::open(list).unwrap()).stderr(Stdio::inherit()).output().expect("--emf needs Java");
    assert!(output.status.success(), "--emf needs a JDK and libeclipse-emf-ecore-xmi-java");
    let numbers: Vec<u64> = str::from_utf8(&output.stdout).unwrap().split_whitespace().flat_map(str::parse).collect();
    let least = |column: usize| numbers.as_chunks::<3>().0.iter().map(|round| round[column]).min().unwrap();
    let usage = Usage { wall: Duration::from_nanos(least(0)), cpu: Duration::from_nanos(least(1)), peak_bytes: 0 };
    Row::new(usage).note(format!("{} of {} files load", least(2), files.len()))
}
