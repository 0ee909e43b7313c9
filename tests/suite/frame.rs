//! What all commands share: help, completions, manual pages and the terminal.

use crate::support::{Run, Scratch};

fn commands(scratch: &Scratch) -> Vec<String> {
    let help = scratch.run("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_examples_a_manual_page_and_completions() {
    let scratch = Scratch::new();
    scratch.run("manual --out man/man1").exits(0);
    let completions = scratch.run("completions bash").exits(0).stdout;
    let commands = commands(&scratch);
    assert!(commands.contains(&"manual".into()));
    for command in commands {
        scratch.run(&format!("{command} --help")).exits(0).prints("Examples:").prints("--threads");
        assert!(scratch.read(&format!("man/man1/wellform-{command}.1")).contains("Examples:"));
        assert!(completions.contains(&format!("wellform,{command})")));
    }
}

#[test]
fn a_wrong_argument_exits_with_2() {
    Scratch::new().run("completions bash --threads 0").exits(2).complains("--threads");
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    let command = || scratch.command("manual --out file/man");
    Run::of(&mut command()).exits(2).never_says("\x1b[");
    Run::of(command().env("CLICOLOR_FORCE", "1")).complains("\x1b[");
    Run::of(command().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).never_says("\x1b[");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Run::of(Scratch::new().command("completions zsh").stdout(writer)).exits(0).stderr, "");
}
