//! Keeps the README true.

use crate::support::{Scratch, checkout};

fn readme() -> String {
    std::fs::read_to_string(checkout("README.md")).unwrap().replace("\r\n", "\n")
}

/// A `console` block is one command and its standard output, in which a line `...` stands for any lines.
#[test]
fn each_command_prints_what_is_shown() {
    let scratch = Scratch::new();
    scratch.copy("ecore-samples", "ecore-samples");
    let readme = readme();
    let blocks: Vec<_> = readme.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty());

    for block in blocks {
        let (command, shown) = block.split_once('\n').unwrap();
        let args = ["$ cargo run --release -- ", "$ wellform "].iter().find_map(|start| command.strip_prefix(start));
        let printed = scratch.run(args.unwrap()).stdout;
        let pattern = shown.split("...\n").map(fancy_regex::escape).collect::<Vec<_>>().join(r"(?:.*\n)*");
        let agrees = fancy_regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&printed).unwrap();
        assert!(agrees, "README.md shows:\n{block}\nbut the command prints:\n{printed}");
    }
}

#[test]
fn each_page_of_the_manual_is_linked() {
    let readme = readme();
    for page in std::fs::read_dir(checkout("docs")).unwrap() {
        let link = format!("(docs/{})", page.unwrap().file_name().display());
        assert!(readme.contains(&link), "README.md has no link to {link}");
    }
}
