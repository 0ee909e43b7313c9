//! `wellform ask`. `.ci/dialogue` runs it in a real terminal.

use std::fs::File;

use crate::support::{Run, Scratch};

fn answers(scratch: &Scratch, label: &str) -> usize {
    scratch.path(&format!("answers/{label}")).read_dir().map_or(0, Iterator::count)
}

fn typing(scratch: &Scratch, arguments: &str, keys: &str) -> Run {
    scratch.write(".keys", keys);
    Run::of(scratch.command(arguments).stdin(File::open(scratch.path(".keys")).unwrap()))
}

fn bare() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("ecore-samples/conference/model/conference.ecore", "conference.ecore");
    scratch
}

#[test]
fn answers_are_saved_undone_and_used_again() {
    let scratch = bare();
    typing(&scratch, "ask", "i\nundo\nhuh\nvalid\ns\nq\n").exits(0).complains("Type the first letter");
    assert_eq!((answers(&scratch, "valid"), answers(&scratch, "invalid")), (1, 0));
    typing(&scratch, "ask", "").exits(0).complains("Starting from 1 valid and 0 invalid");
}

#[test]
fn an_accepted_rule_becomes_the_users_own() {
    let scratch = Scratch::copy_of("ecore-samples/conference");
    std::fs::remove_dir_all(scratch.path("examples/invalid")).unwrap();
    // `a` is no answer to a model, and `s` then skips it.
    typing(&scratch, "ask --out rules.ocl", &"a\ns\n".repeat(6)).exits(0).complains("accepted rule");
    let rules = scratch.read("rules.ocl");
    let accepted: Vec<_> = rules.lines().filter(|line| line.contains("copied")).collect();
    assert!(!accepted.is_empty() && accepted.len() == answers(&scratch, "invalid"));
    scratch.run("learn --out rules.ocl").exits(0);
    assert!(accepted.iter().all(|line| scratch.read("rules.ocl").contains(line)));
}

#[test]
fn answers_are_not_put_where_they_would_change_their_label() {
    bare().run("ask --answers negative").exits(2).complains("--answers");
}

#[cfg(unix)]
#[test]
fn a_judge_teaches_its_rule_from_no_examples() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/generate/crate.ecore", "crate.ecore");
    scratch.write(".judge/rules.ocl", "import '../crate.ecore'\ncontext Item inv Heavy: weight > 0");
    let judge =
        format!("'{}' check --metamodel crate.ecore --rules .judge/rules.ocl {{}}", env!("CARGO_BIN_EXE_wellform"));
    scratch.run(&format!("ask --judge \"{judge}\" --questions 16 --out rules.ocl")).exits(0);
    assert_eq!(answers(&scratch, "valid") + answers(&scratch, "invalid"), 16);
    scratch.run("compare rules.ocl .judge/rules.ocl").prints("MIS 0");
}

#[cfg(unix)]
#[test]
fn a_judge_that_fails_gives_no_label() {
    let scratch = Scratch::copy_of("ecore-samples/conference");
    scratch.write("crash.sh", "echo 'Exception in thread \"main\" java.lang.NullPointerException' >&2; exit 1");
    for (judge, complaint) in [
        ("sh crash.sh", "NullPointerException"),
        ("sh -c 'exit 3'", "exit status: 3"),
        ("sh -c 'kill -9 $$'", "signal"),
        ("sh -c 'exec sleep 60'", "no answer in 1 s"),
        ("./no-such-judge", "cannot run the judge"),
        ("false", "rejects this valid example"),
    ] {
        let mut command = scratch.command(&format!("ask --judge \"{judge}\" --judge-timeout 1 --out rules.ocl"));
        Run::of(command.env("TMPDIR", scratch.path(""))).exits(2).complains(complaint);
        assert!(!scratch.path("answers").exists() && !scratch.path("rules.ocl").exists());
    }
}
