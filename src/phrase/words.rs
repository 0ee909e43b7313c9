//! The English of single words: identifiers split into words, plurals, articles, numbers and lists.

/// Singular and plural, where the usual endings do not give one from the other.
const IRREGULAR: &[(&str, &str)] = &[
    ("alias", "aliases"),
    ("analysis", "analyses"),
    ("axis", "axes"),
    ("bus", "buses"),
    ("cache", "caches"),
    ("child", "children"),
    ("cookie", "cookies"),
    ("criterion", "criteria"),
    ("index", "indices"),
    ("leaf", "leaves"),
    ("man", "men"),
    ("matrix", "matrices"),
    ("movie", "movies"),
    ("person", "people"),
    ("series", "series"),
    ("shelf", "shelves"),
    ("species", "species"),
    ("status", "statuses"),
    ("vertex", "vertices"),
    ("wife", "wives"),
    ("woman", "women"),
];

/// Common adjectives that have no telling ending.
const ADJECTIVES: &str = "abstract active alive alternative atomic automatic basic busy complete composite concrete \
    concurrent constant critical current deep dynamic empty exclusive external female final first free full global \
    hidden initial inner internal last left local lower main male mandatory manual many new next null offline old \
    online only open optional outer parallel persistent previous primary primitive private public ready right \
    secondary secure shallow simple static strict transient unique upper valid virtual volatile weak";

/// Words that cannot be the head of a noun phrase.
const FUNCTION_WORDS: &str = "a after an and as at before between by else for from if in into is not of on or out \
    over than the then to under up when while with within without xor";

/// Nouns that end like a participle or an adjective.
const FALSE_ADJECTIVES: &str = "binding booking building cable ceiling deliverable drawing encoding hundred listing \
    mapping meeting offering ranking rating recording routing setting sibling spring string table thing timetable \
    timing training variable warning";

/// Acronyms that identifiers often spell in lower case.
const ACRONYMS: &str = "api cpu iban id ip isbn sku sql uri url uuid xml";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The words of an identifier, in lower case but for acronyms: `hasCRUDVerb` gives `has`, `CRUD`, `verb`.
pub fn split(identifier: &str) -> Vec<String> {
    let shouts = !identifier.chars().any(char::is_lowercase) && identifier.chars().count() > 4;
    let mut words = Vec::new();
    for run in identifier.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let letters: Vec<char> = run.chars().collect();
        let mut start = 0;
        for end in (1..=letters.len()).filter(|&at| at == letters.len() || starts_word(&letters, at)) {
            let word: String = letters[start..end].iter().collect();
            let is_acronym = !shouts && word.chars().filter(|c| c.is_uppercase()).count() > 1;
            let word = if is_acronym { word } else { word.to_lowercase() };
            words.push(if is_listed(ACRONYMS, &word) { word.to_uppercase() } else { word });
            start = end;
        }
    }
    if words.is_empty() { vec![identifier.escape_debug().to_string()] } else { words }
}

fn starts_word(letters: &[char], at: usize) -> bool {
    let is_lower = |at: usize| letters.get(at).is_some_and(|c| c.is_lowercase());
    let is_plural_acronym = letters.get(at + 1) == Some(&'s') && !is_lower(at + 2);
    // No word starts as the end of `RESTful` or `IPv6` does.
    let can_start = || "AEIOUS".contains(letters[at]) || !"bcdfgjkmpqtvxz".contains(letters[at + 1]);
    letters[at].is_uppercase()
        && (!letters[at - 1].is_uppercase() || is_lower(at + 1) && !is_plural_acronym && can_start())
}

/// `text` with a capital first letter.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// The words of `text` run together, each with a capital.
pub fn pascal_case(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .map(|word| {
            capitalized(&if is_listed(ACRONYMS, word.trim_end_matches('s').to_lowercase().as_str()) {
                word.to_lowercase()
            } else {
                word.to_owned()
            })
        })
        .collect()
}

/// Whether `word` reads as an adjective or a participle.
pub fn is_adjective(word: &str) -> bool {
    let has_ending =
        word.len() > 4 && ["ed", "ing", "able", "ible", "less", "ous"].iter().any(|end| word.ends_with(end));
    is_listed(ADJECTIVES, word) || has_ending && !word.ends_with("eed") && !is_listed(FALSE_ADJECTIVES, word)
}

/// Whether `word` is a preposition, a conjunction or the like.
pub fn is_function_word(word: &str) -> bool {
    is_listed(FUNCTION_WORDS, word)
}

/// The singular of `word`, if it is a plural.
pub fn singular(word: &str) -> Option<String> {
    if let Some((one, _)) = IRREGULAR.iter().find(|(one, many)| word == *many || word == *one) {
        return (plural(one) == word).then(|| (*one).to_owned());
    }
    let stem = word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u', 'i']))?;
    Some(match stem.strip_suffix('e') {
        Some(base) if base.len() > 2 && base.ends_with('i') => format!("{}y", &base[..base.len() - 1]),
        Some(base) if ["ss", "sh", "ch", "x", "zz"].iter().any(|end| base.ends_with(end)) => base.to_owned(),
        _ => stem.to_owned(),
    })
}

/// The plural of a singular `word`.
pub fn plural(word: &str) -> String {
    if let Some((_, many)) = IRREGULAR.iter().find(|(one, _)| word == *one) {
        return (*many).to_owned();
    }
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "sh", "ch", "x", "z"].iter().any(|end| word.ends_with(end)) => format!("{word}es"),
        _ => format!("{word}s"),
    }
}

/// `noun` after "a" or "an".
pub fn with_article(noun: &str) -> String {
    let word = noun.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_spelt_out = word.chars().take_while(|c| c.is_alphabetic()).skip(1).all(char::is_uppercase);
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| word.starts_with(beginning));
    let vowel_sound = if is_spelt_out {
        word.starts_with(|c: char| "AEFHILMNORSX".contains(c.to_ascii_uppercase()))
    } else {
        starts(&["a", "e", "i", "o", "u", "hour", "honest", "heir"])
            && (starts(&["unin", "unid", "unim"]) || !starts(&["uni", "us", "uti", "ur", "uu", "eu", "one"]))
    };
    format!("{} {noun}", if vowel_sound { "an" } else { "a" })
}

/// A count: a word up to ten, and digits above.
pub fn number(count: i64) -> String {
    const WORDS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    usize::try_from(count).ok().and_then(|at| WORDS.get(at)).map_or_else(|| count.to_string(), |&word| word.to_owned())
}

/// `a, b and c`, with the given conjunction.
pub fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// The first of `items`, and "7 more" in place of the rest if there are more than `most`.
pub fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let count = items.len();
    let shown = if count > most { most - 1 } else { count };
    items.take(shown).chain((shown < count).then(|| format!("{} more", count - shown))).collect()
}

/// `1 rule`, `2 rules`. The last word of `noun` takes the plural.
pub fn counted(count: usize, noun: &str) -> String {
    let (front, last) = noun.split_at(noun.rfind(' ').map_or(0, |space| space + 1));
    if count == 1 { format!("1 {noun}") } else { format!("{count} {front}{}", plural(last)) }
}

/// A user's text between quotation marks, with what cannot be seen spelt out.
pub fn quoted(text: &str) -> String {
    let shown = text.chars().map(|c| if "'\"\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() });
    format!("\"{}\"", shown.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_identifiers_and_keeps_acronyms() {
        for (identifier, words) in [
            ("hasCRUDActivity", "has CRUD activity"),
            ("error_type", "error type"),
            ("MAX_SPEED", "max speed"),
            ("serviceIPs", "service IPs"),
            ("größeInMm", "größe in mm"),
            ("RESTfulXMLStore", "RESTful XML store"),
            ("_", "_"),
        ] {
            assert_eq!(split(identifier).join(" "), words);
        }
    }

    #[test]
    fn goes_between_singular_and_plural() {
        let pairs = "entity entities,key keys,class classes,vertex vertices,box boxes,state states,status statuses";
        for (one, many) in pairs.split(',').filter_map(|pair| pair.split_once(' ')) {
            assert_eq!((plural(one).as_str(), singular(many).as_deref(), singular(one)), (many, Some(one), None));
        }
    }

    #[test]
    fn chooses_the_article_by_sound() {
        for phrase in ["an entry", "a user", "an hour", "an XML file", "a URL", "an \"or\" relation", "a unit", "an x"]
        {
            assert_eq!(with_article(phrase.split_once(' ').unwrap().1), phrase);
        }
    }
}
