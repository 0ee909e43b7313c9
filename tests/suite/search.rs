//! What the default learner finds, on seeded examples of known rules.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::Scratch;

const UNIQUE_NAMES: &str = "self.members->isUnique(m | m.name)";
const GRADES: &str = "self.grade > 0 and self.grade <= 5";
const NO_CYCLE: &str = "self.mentor->closure(m | m.mentor)->excludes(self)";
const ONE_CONTACT: [&str; 2] =
    ["self.phone <> null xor self.email <> null", "self.email <> null xor self.phone <> null"];

#[derive(Clone)]
struct Member {
    name: String,
    grade: i32,
    contact: &'static str,
    mentor: Option<usize>,
}

type Fault = fn(&mut Vec<Member>);

const SAME_NAME: Fault = |club| club[1].name = club[3].name.clone();
const GRADE_0: Fault = |club| club[2].grade = 0;
const GRADE_6: Fault = |club| club[2].grade = 6;
const CYCLE: Fault = |club| (club[0].mentor, club[1].mentor) = (Some(1), Some(0));
const NO_CONTACT: Fault = |club| club[1].contact = "";
const BOTH_CONTACTS: Fault = |club| club[1].contact = r#"phone="1" email="a@b""#;

/// A club that keeps the four rules above, and is otherwise random.
fn club(seed: usize) -> Vec<Member> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed as u64);
    let mut names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu"];
    names.shuffle(&mut rng);
    let mut seniority: Vec<usize> = (0..rng.random_range(5..10)).collect();
    seniority.shuffle(&mut rng);
    let member = |index: usize| {
        let mentor = rng.random_range(0..seniority.len());
        Member {
            name: names[index].into(),
            grade: rng.random_range(1..=5),
            contact: [r#"phone="1""#, r#"phone="2""#, r#"email="a@b""#, r#"email="c@d""#][rng.random_range(0..4)],
            mentor: Some(mentor).filter(|&mentor| seniority[mentor] > seniority[index]),
        }
    };
    (0..seniority.len()).map(member).collect()
}

fn save(project: &Scratch, name: &str, seed: usize, faults: &[Fault]) {
    let mut members = club(seed);
    faults.iter().for_each(|fault| fault(&mut members));
    let line = |Member { name, grade, contact, mentor }: &Member| {
        let mentor = mentor.map(|index| format!(r#"mentor="//@members.{index}""#)).unwrap_or_default();
        format!("<members name=\"{name}\" grade=\"{grade}\" {contact} {mentor}/>\n")
    };
    let members: String = members.iter().map(line).collect();
    project.write(name, format!("<club:Club xmlns:club=\"http://example.org/club\">\n{members}</club:Club>"));
}

/// `valid` clubs, and `each` other clubs with each fault.
fn project(valid: usize, each: usize, faults: &[Fault]) -> Scratch {
    let project = Scratch::copy_of("fixtures/club");
    (0..valid).for_each(|seed| save(&project, &format!("valid/{seed}.xmi"), seed, &[]));
    for number in 0..each * faults.len() {
        save(&project, &format!("invalid/{number}.xmi"), 100 + number, &[faults[number % faults.len()]]);
    }
    project
}

fn learn(project: &Scratch, flags: &str) -> Value {
    project.run(&format!("learn --format json {flags}")).exits(0).json()
}

fn texts(findings: &Value) -> Vec<&str> {
    let mut texts: Vec<&str> = findings.as_array().unwrap().iter().map(|rule| rule["ocl"].as_str().unwrap()).collect();
    texts.sort_unstable();
    texts
}

#[test]
fn finds_each_rule_in_the_words_of_an_expert() {
    let learned = learn(&project(20, 4, &[SAME_NAME, GRADE_0, GRADE_6, CYCLE, NO_CONTACT, BOTH_CONTACTS]), "");
    let (contact, rest): (Vec<&str>, Vec<&str>) =
        texts(&learned["rules"]).into_iter().partition(|text| ONE_CONTACT.contains(text));
    assert_eq!((contact.len(), rest), (1, vec![GRADES, UNIQUE_NAMES, NO_CYCLE]));
    assert_eq!(learned["unexplained"], serde_json::json!([]));
    assert!(!learned["rules"].to_string().contains("rank"), "a derived feature has no known value");
}

#[test]
fn gives_the_same_bytes_on_one_thread_and_on_two() {
    let project = project(10, 2, &[SAME_NAME, GRADE_6, CYCLE]);
    let output =
        |threads| project.command(&format!("learn --format json --threads {threads}")).output().unwrap().stdout;
    assert!(!output(1).is_empty());
    assert_eq!(output(1), output(2));
}

#[test]
fn finds_rules_that_are_only_ever_broken_together() {
    let (project, faults) = (project(20, 0, &[]), [SAME_NAME, GRADE_6, CYCLE]);
    (0..15).for_each(|n| save(&project, &format!("invalid/{n}.xmi"), 100 + n, &[faults[n % 3], faults[(n + 1) % 3]]));
    let learned = learn(&project, "");
    for rule in [UNIQUE_NAMES, GRADES, NO_CYCLE] {
        assert!(texts(&learned["rules"]).contains(&rule), "{rule} is not in {:?}", texts(&learned["rules"]));
    }
}

#[test]
fn a_broken_copy_is_explained_by_its_difference_and_habits_are_not_written() {
    let project = project(3, 0, &[]);
    save(&project, "invalid/copy.xmi", 1, &[GRADE_6]);
    let learned = learn(&project, "");
    assert_eq!(texts(&learned["rules"]), ["self.grade <= 5"]);
    let difference = &learned["rules"][0]["explains"][0]["difference"];
    assert!(difference["from"].as_str().unwrap().ends_with("1.xmi"));
    assert!(difference["changes"][0].as_str().unwrap().contains("`grade`"));
}

#[test]
fn what_broken_copies_of_one_unseen_model_share_is_no_reason() {
    let project = project(3, 0, &[]);
    let long_name: Fault = |club| club[0].name = "a name with spaces".into();
    for (number, fault) in [SAME_NAME, GRADE_0, GRADE_6, CYCLE, NO_CONTACT].into_iter().enumerate() {
        save(&project, &format!("invalid/{number}.xmi"), 50, &[long_name, fault]);
    }
    let learned = learn(&project, "");
    assert!(texts(&learned["rules"]).contains(&UNIQUE_NAMES));
    assert!(learned["rules"].as_array().unwrap().iter().all(|rule| rule["explains"].as_array().unwrap().len() <= 2));
}

#[test]
fn a_bound_that_the_examples_leave_open_has_rivals_at_both_ends() {
    let project = project(8, 0, &[]);
    save(&project, "invalid/copy.xmi", 1, &[|club| club[2].grade = 17]);
    let learned = learn(&project, "");
    let found = learned["rules"].as_array().unwrap().iter().chain(learned["candidates"].as_array().unwrap());
    let bound = found.into_iter().find(|rule| rule["ocl"].as_str().unwrap().starts_with("self.grade <"));
    let bound = bound.unwrap_or_else(|| panic!("no bound in {learned}"));
    assert!(bound["confidence"].as_f64().unwrap() < 0.95);
    let mut all = texts(&bound["rivals"]);
    all.push(bound["ocl"].as_str().unwrap());
    assert!(all.contains(&"self.grade <= 5") && all.contains(&"self.grade < 17"), "{all:?}");
}

#[test]
fn misfiled_examples_are_named_when_tolerated() {
    let project = project(20, 5, &[SAME_NAME, CYCLE]);
    save(&project, "valid/wrong.xmi", 60, &[SAME_NAME]);
    save(&project, "invalid/wrong.xmi", 61, &[]);
    assert!(!texts(&learn(&project, "")["rules"]).contains(&UNIQUE_NAMES), "no rule rejects a valid example");
    let learned = learn(&project, "--tolerate 2");
    assert!(texts(&learned["rules"]).contains(&UNIQUE_NAMES));
    assert_eq!(learned["misfiled"].to_string().matches("wrong.xmi").count(), 2);
}

#[test]
fn existing_rules_and_multiplicities_are_background() {
    let project = project(12, 4, &[SAME_NAME, CYCLE]);
    let rule = "context Club inv Distinct: members->forAll(a, b | a.name = b.name implies a = b)";
    project.write("club.ocl", format!("import 'club.ecore'\npackage club\n{rule}\nendpackage"));
    save(&project, "invalid/empty.xmi", 1, &[Vec::clear]);
    let learned = learn(&project, "");
    let rules = texts(&learned["rules"]);
    assert!(rules.contains(&NO_CYCLE) && !rules.contains(&UNIQUE_NAMES), "{rules:?}");
    assert_eq!(learned["already_explained"].as_array().unwrap().len(), 5);
    assert!(texts(&learn(&project, "--no-background")["rules"]).contains(&UNIQUE_NAMES));
}

#[test]
fn random_labels_give_a_warning_and_no_rule() {
    let learned = learn(&project(10, 10, &[|_| {}]), "");
    assert_eq!(texts(&learned["rules"]), [""; 0]);
    assert!(learned["advice"].to_string().contains("random"));
}

#[test]
fn valid_examples_alone_give_what_stands_out_and_say_what_they_lack() {
    let learned = learn(&project(40, 0, &[]), "");
    let rules = texts(&learned["rules"]);
    assert!(rules.contains(&UNIQUE_NAMES) && rules.contains(&NO_CYCLE), "{rules:?}");
    assert!(rules.iter().all(|rule| !rule.contains("size()") && !rule.contains("matches")), "{rules:?}");
    assert!(learned["not_covered"].to_string().contains("Guest"));
}

#[test]
fn one_plain_rule_that_parts_all_examples_is_not_taken_for_chance() {
    let project = Scratch::copy_of("fixtures/club");
    for number in 1..=12 {
        for (label, grade) in [("valid", number * number - 1), ("invalid", -number)] {
            let club = format!(
                r#"<c:Club xmlns:c="http://example.org/club"><members name="{label}{number}" grade="{grade}"/></c:Club>"#
            );
            project.write(&format!("{label}/{number}.xmi"), club.replace(label, "Ada"));
        }
    }
    assert_eq!(texts(&learn(&project, "")["rules"]), ["self.grade >= 0"]);
}

#[test]
fn a_value_that_is_not_round_puts_the_bound_next_to_it() {
    let project = project(3, 0, &[]);
    save(&project, "invalid/copy.xmi", 1, &[|club| club[2].grade = 101]);
    assert_eq!(texts(&learn(&project, "")["rules"]), ["self.grade <= 100"]);
}

#[test]
fn a_mark_that_only_invalid_names_have_is_forbidden() {
    let project = project(12, 3, &[|club| club[1].name.insert(1, '/')]);
    (0..3).for_each(|n| save(&project, &format!("valid/odd{n}.xmi"), 30 + n, &[|club| club[0].name += " B-2"]));
    let learned = learn(&project, "");
    assert!(texts(&learned["rules"]).contains(&"self.name.indexOf('/') = 0"), "{:?}", texts(&learned["rules"]));
}

#[test]
fn one_broken_end_of_a_range_brings_the_other() {
    let learned = learn(&project(20, 4, &[GRADE_6]), "");
    assert!(texts(&learned["rules"]).contains(&GRADES), "{:?}", texts(&learned["rules"]));
}
