//! Who is being talked about.
//!
//! A sentence is put together from the inside out, but a thing is introduced where the reader first meets it. So each
//! mention is a token, which is replaced by words once the order is known.

use super::claim::{Claim, Test, owned};
use super::nouns::Noun;
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::{Environment, Expr};

/// Follows a mention of an object other than `self`, after which "it" would be ambiguous.
pub const OTHER_OBJECT: char = '\u{e000}';
/// Tokens are private-use characters, which [`quoted`](super::quoted) never lets through.
const FIRST_TOKEN: u32 = 0xf0000;

pub struct Speaker<'a> {
    pub environment: &'a Environment,
    pub metamodel: &'a Metamodel,
    /// `self`, then the variables in scope.
    referents: Vec<Referent>,
}

#[derive(Clone)]
pub struct Referent {
    pub expr: Expr,
    pub noun: Noun,
    /// What it is called where its noun would not tell it from another.
    pub letter: Option<char>,
    pub possession: Possession,
    pub token: char,
    pub possessive: char,
}

/// How to say what a referent has.
#[derive(Clone, Copy)]
pub enum Possession {
    /// "X's age", and "the age of X's mentor".
    Short,
    /// "the age of X", since X may turn out to be long.
    Of,
    /// "X's mentor's age", since "X's" is to become "whose".
    Chained,
}

impl<'a> Speaker<'a> {
    pub fn new(environment: &'a Environment, context: ClassId) -> Speaker<'a> {
        let mut speaker = Speaker { environment, metamodel: environment.metamodel(), referents: Vec::new() };
        speaker.enter(&Expr::this(context), Noun::of_class(speaker.metamodel, context), false);
        speaker
    }

    /// Brings a variable into scope, with a letter if it is `lettered` or needs one.
    pub fn enter(&mut self, expr: &Expr, noun: Noun, lettered: bool) -> &mut Referent {
        let index = self.referents.len();
        let lettered = lettered || self.referents.iter().any(|other| other.noun == noun);
        let taken = self.referents.iter().filter(|other| other.letter.is_some()).count();
        let letter = lettered.then(|| ('X'..='Z').chain('A'..='W').nth(taken).unwrap_or('?'));
        let [token, possessive] =
            [0, 1].map(|form| char::from_u32(FIRST_TOKEN + 2 * index as u32 + form).expect("expressions are small"));
        self.referents.push(Referent {
            expr: expr.clone(),
            noun,
            letter,
            possession: Possession::Short,
            token,
            possessive,
        });
        &mut self.referents[index]
    }

    /// Runs `job` with each value that `claims` have just said to exist as "that mentor".
    pub fn knowing(&mut self, claims: &[Claim], job: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let known = self.referents.len();
        for claim in claims {
            if let Claim::Test { subject, test: Test::Defined, holds: true } = claim
                && let Some(noun) = owned(subject).map(|(_, feature)| Noun::of_feature(self.metamodel, feature))
                && self.referents.iter().all(|other| other.noun != noun)
            {
                self.enter(subject, noun, false);
            }
        }
        let text = job(self);
        self.referents.drain(known..).fold(text, |text, referent| Some(referent.recall(&text?)))
    }

    /// Takes the innermost variable out of scope.
    pub fn leave(&mut self) -> Referent {
        self.referents.pop().expect("a variable was entered")
    }

    pub fn referent(&self, expr: &Expr) -> Option<&Referent> {
        self.referents.iter().find(|referent| referent.expr == *expr)
    }

    pub fn this(&self) -> &Referent {
        &self.referents[0]
    }

    /// Puts words for `self`: "a table" at first, and then "it" or "the table".
    pub fn finish(&self, text: &str) -> String {
        let this = self.this();
        let (mut words, mut last_mention, mut is_alone) = (String::new(), None, true);
        // Late in a sentence, "a table" would mean some table and not every one.
        let opening = text.split_once([this.token, this.possessive]).map_or("", |(opening, _)| opening);
        if [",", " must ", " may "].iter().any(|sign| opening.contains(sign)) {
            (words, last_mention) = (format!("for each {}, ", this.noun.one), Some(this.possessive));
        }
        for letter in text.chars() {
            let is_possessive = letter == this.possessive;
            if letter == OTHER_OBJECT {
                is_alone = false;
            } else if letter != this.token && !is_possessive {
                words.push(letter);
            } else {
                let ending = if is_possessive { "'s" } else { "" };
                words += &match last_mention.replace(letter) {
                    None => format!("{}{ending}", this.noun.indefinite()),
                    Some(_) if is_alone && is_possessive => "its".to_owned(),
                    Some(last) if is_alone && last == this.token && words.ends_with(", ") => "it".to_owned(),
                    Some(_) => format!("the {}{ending}", this.noun.one),
                };
            }
        }
        words
    }
}

impl Referent {
    pub fn is_in(&self, text: &str) -> bool {
        text.contains([self.token, self.possessive])
    }

    /// Puts words for the mentions that follow its introduction.
    pub fn recall(&self, text: &str) -> String {
        let name = self.letter.map_or_else(|| format!("that {}", self.noun.one), String::from);
        text.replace(self.token, &format!("{name}{OTHER_OBJECT}"))
            .replace(self.possessive, &format!("{name}'s{OTHER_OBJECT}"))
    }

    /// Its letter after a space, if it has one and `text` mentions it.
    pub fn label_for(&self, text: &str) -> String {
        self.letter.filter(|_| self.is_in(text)).map(|letter| format!(" {letter}")).unwrap_or_default()
    }
}
