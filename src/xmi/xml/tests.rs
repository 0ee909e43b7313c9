//! The fast path for plain tags against the general parser.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// Writes down all that it is told. Blanks matter in the elements that are called `text`.
#[derive(Default)]
struct Transcript {
    events: Vec<String>,
    in_text: Vec<bool>,
}

impl Handler for Transcript {
    type Stop = Diagnostic;

    fn start(&mut self, tag: &Tag) -> Result<(), Diagnostic> {
        let attributes: Vec<_> = tag.attributes.iter().map(|it| (it.name, &it.value, it.position, &it.span)).collect();
        self.events.push(format!("{} {:?} {:?} {attributes:?}", tag.name, tag.position, tag.span));
        self.in_text.push(tag.name == "text");
        Ok(())
    }

    fn end(&mut self, span: Option<Range<usize>>) -> Result<(), Diagnostic> {
        self.events.push(format!("end {span:?}"));
        self.in_text.pop();
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.events.push(format!("{text:?}"));
        Ok(())
    }

    fn wants_blanks(&self) -> bool {
        self.in_text.last() == Some(&true)
    }
}

#[track_caller]
fn assert_alike(document: &str) -> bool {
    let [fast, general] = [true, false].map(|is_fast| {
        let mut transcript = Transcript::default();
        let outcome = parse_with(&Path::new("a.xml").into(), document.as_bytes(), &mut transcript, is_fast);
        (outcome, transcript.events)
    });
    assert_eq!(fast, general, "{document:?}");
    fast.0.is_ok()
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "<a/>", "<a x=\"1\" y:z=\"//@b.0 >'\"/>", "<b\r\n\tx=\"\"\n  y=\"2\" >\n <a />\r\n</b>", "<text> <a/>\n</text>", " ", "\n",
    "\r", "\r\n", "<a x='1'/>", "<b x=\"é\"><a/></b >", "<a x=\"&lt;\ny\" z = \"1\"/>", "<!-- c -->", "word", "&amp;",
];

const DAMAGE: &[&str] =
    &["<", ">", "/", "\"", "'", "=", " ", "\r", "\n", "&", "é", "1", ":", "\t", "\x7f", " x=\"3\"", "</b>", "<b>"];

#[test]
fn sound_and_damaged_documents_give_the_same_events_and_errors() {
    let (mut rng, mut sound) = (ChaCha8Rng::seed_from_u64(1), 0);
    for round in 0..4000 {
        let mut content: String = (0..6).map(|_| *PIECES.choose(&mut rng).unwrap()).collect();
        for _ in 0..round % 3 {
            let at = content.floor_char_boundary(rng.random_range(0..=content.len()));
            let end = content.floor_char_boundary(at + rng.random_range(0..2));
            content.replace_range(at..end, DAMAGE.choose(&mut rng).unwrap());
        }
        sound += usize::from(assert_alike(&format!("<root>{content}</root>")));
    }
    assert!((1400..3600).contains(&sound), "{sound}");
}

#[test]
fn a_chunk_may_end_anywhere_in_a_tag() {
    let content = PIECES[..4].concat();
    for cut in 0..content.len() {
        let padding = "x".repeat(decode::CHUNK - "<root><?p ?>".len() - cut);
        assert!(assert_alike(&format!("<root><?p {padding}?>{content}</root>")));
    }
}
