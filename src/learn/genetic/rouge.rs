//! Summary-level ROUGE-L (Lin 2004) between all texts of a population, where a sentence is a rule.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A word, by its number in the vocabulary.
pub(super) type Word = u32;

/// A sentence's words are the bits of a `u64`, so a longer rule counts as several sentences.
const LONGEST_SENTENCE: usize = 64;

/// Remembers the comparisons of the last population: the next shares most of its sentences.
#[derive(Default)]
pub(super) struct Rouge {
    vocabulary: IndexSet<String, FxBuildHasher>,
    sentences: IndexSet<Vec<Word>, FxBuildHasher>,
    /// At `candidate * sentences + reference`: the reference's words in their longest common subsequence.
    common: Vec<u64>,
}

impl Rouge {
    /// The names, numbers and comparison signs of some OCL.
    pub(super) fn words(&mut self, ocl: &str) -> Vec<Word> {
        let parts = ocl.split("->").flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && !"_<>=".contains(c)));
        parts.filter(|word| !word.is_empty()).map(|word| self.vocabulary.insert_full(word.into()).0 as Word).collect()
    }

    /// For each text, the sum of 1 - F over the other texts, with itself as the reference.
    pub(super) fn distinctiveness<'a>(
        &mut self,
        texts: impl Iterator<Item = impl Iterator<Item = &'a [Word]>>,
    ) -> Vec<f64> {
        let mut sentences: IndexSet<&[Word], FxBuildHasher> = IndexSet::default();
        let texts: Vec<Vec<usize>> = texts
            .map(|rules| {
                rules.flat_map(|rule| rule.chunks(LONGEST_SENTENCE)).map(|s| sentences.insert_full(s).0).collect()
            })
            .collect();
        self.compare(&sentences);
        let lengths: Vec<u32> =
            texts.iter().map(|text| text.iter().map(|&s| sentences[s].len() as u32).sum()).collect();
        let hits = self.hits(&texts);
        let mut overlaps = vec![0; texts.len()];
        let distinctiveness = |(reference, text): (usize, &Vec<usize>)| {
            overlaps.fill(0);
            for sentence in text {
                overlaps.iter_mut().zip(&hits[sentence * texts.len()..]).for_each(|(overlap, hits)| *overlap += hits);
            }
            let f = |other: usize| {
                2.0 * f64::from(overlaps[other].min(lengths[other])) / f64::from(lengths[reference] + lengths[other])
            };
            // A text's F with itself is 1.
            (0..texts.len()).map(|other| 1.0 - f(other)).sum()
        };
        texts.iter().enumerate().map(distinctiveness).collect()
    }

    /// At `sentence * texts + text`: how many words of the sentence are in its union LCS with the text.
    fn hits(&self, texts: &[Vec<usize>]) -> Vec<u32> {
        let count = self.sentences.len();
        let (mut hits, mut unions) = (vec![0; count * texts.len()], vec![0u64; count]);
        for (index, text) in texts.iter().enumerate() {
            unions.fill(0);
            for candidate in text {
                unions.iter_mut().zip(&self.common[candidate * count..]).for_each(|(union, common)| *union |= common);
            }
            for (sentence, union) in unions.iter().enumerate() {
                hits[sentence * texts.len() + index] = union.count_ones();
            }
        }
        hits
    }

    fn compare(&mut self, sentences: &IndexSet<&[Word], FxBuildHasher>) {
        let before: Vec<Option<usize>> = sentences.iter().map(|&words| self.sentences.get_index_of(words)).collect();
        let mut common = vec![0; sentences.len() * sentences.len()];
        let mut positions = vec![0u64; self.vocabulary.len()];
        for (reference, words) in sentences.iter().enumerate() {
            words.iter().enumerate().for_each(|(position, &word)| positions[word as usize] |= 1 << position);
            for (candidate, other) in sentences.iter().enumerate() {
                common[candidate * sentences.len() + reference] = match (before[candidate], before[reference]) {
                    (Some(candidate), Some(reference)) => self.common[candidate * self.sentences.len() + reference],
                    _ => longest_common_subsequence(&positions, other),
                };
            }
            words.iter().for_each(|&word| positions[word as usize] = 0);
        }
        self.sentences = sentences.iter().map(|words| words.to_vec()).collect();
        self.common = common;
    }
}

/// The positions in a reference of a longest subsequence that it shares with `candidate`, by Hyyrö's bit-parallel
/// method. `positions` gives each word's places in the reference.
fn longest_common_subsequence(positions: &[u64], candidate: &[Word]) -> u64 {
    // Bit i of row j is set if word i lengthens the subsequence shared with the first j words of the candidate.
    let mut rows = [0u64; LONGEST_SENTENCE + 1];
    for (j, &word) in candidate.iter().enumerate() {
        let (flat, places) = (!rows[j], positions[word as usize]);
        rows[j + 1] = !(flat.wrapping_add(flat & places) | (flat & !places));
    }
    let (mut chosen, mut open) = (0, u64::MAX);
    for j in (0..candidate.len()).rev() {
        let Some(last) = (rows[j + 1] & open).checked_ilog2() else { break };
        let matched = (1 << last) & !rows[j];
        chosen |= matched;
        open = ((1 << last) - 1) | ((1 << last) ^ matched);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn score(rouge: &mut Rouge, texts: &[&[&str]]) -> Vec<f64> {
        let texts: Vec<Vec<_>> = texts.iter().map(|text| text.iter().map(|rule| rouge.words(rule)).collect()).collect();
        rouge.distinctiveness(texts.iter().map(|text| text.iter().map(Vec::as_slice)))
    }

    fn plain_length(a: &[Word], b: &[Word]) -> usize {
        let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
        for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
            table[i + 1][j + 1] = if a[i] == b[j] { table[i][j] + 1 } else { table[i][j + 1].max(table[i + 1][j]) };
        }
        table[a.len()][b.len()]
    }

    #[test]
    fn the_subsequence_is_common_and_longest() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for _ in 0..500 {
            let [a, b]: [Vec<Word>; 2] =
                [(); 2].map(|()| (0..random.random_range(1..=64)).map(|_| random.random_range(0..6)).collect());
            let mut positions = [0; 6];
            a.iter().enumerate().for_each(|(i, &word)| positions[word as usize] |= 1 << i);
            let bits = longest_common_subsequence(&positions, &b);
            let chosen: Vec<Word> = (0..a.len()).filter(|i| bits >> i & 1 == 1).map(|i| a[i]).collect();
            assert_eq!((chosen.len(), plain_length(&chosen, &b)), (plain_length(&a, &b), chosen.len()));
        }
    }

    /// Lin's example of a union LCS: w1 w2 w3 w5, so 4 hits in texts of 5 and 10 words.
    #[test]
    fn takes_the_union_over_the_candidates_sentences() {
        let scores = score(&mut Rouge::default(), &[&["w1 w2 w3 w4 w5"], &["w1 w2 w6 w7 w8", "w1 w3 w8 w9 w5"]]);
        assert_eq!(scores[0], 1.0 - 2.0 * 4.0 / 15.0);
    }

    #[test]
    fn remembered_comparisons_change_nothing() {
        let (a, b, c) = ("self.in->size() > 1", "not self.out->size() = 1", "self.in->includesAll(self.out)");
        let mut rouge = Rouge::default();
        score(&mut rouge, &[&[a], &[b, a]]);
        let next: [&[&str]; 3] = [&[c, b], &[a], &[b]];
        assert_eq!(score(&mut rouge, &next), score(&mut Rouge::default(), &next));
    }
}
