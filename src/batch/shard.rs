//! A stable split of the work.

use std::str::FromStr;

/// One of several parts of a repository. A metamodel's part depends on its path alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which part, from 1.
    pub index: u32,
    /// How many parts there are.
    pub count: u32,
}

impl Default for Shard {
    fn default() -> Shard {
        Shard { index: 1, count: 1 }
    }
}

impl Shard {
    /// Whether the metamodel with this path, from the top of its repository, is in this part.
    pub fn holds(self, path: &str) -> bool {
        // FNV-1a, because a library's hash may change between versions. Its high bits are the well mixed ones.
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (path.bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 32) as u32 % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.filter(|&(index, count)| (1..=count).contains(&index));
        shard.map(|(index, count)| Shard { index, count }).ok_or("write I/N with I from 1 to N, such as 2/8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_path_is_in_one_shard_and_the_shards_are_even() {
        let paths: Vec<_> = (0..4000).map(|number| format!("project-{number}/model/model.ecore")).collect();
        let sizes = [1, 2, 3, 4].map(|index| paths.iter().filter(|path| Shard { index, count: 4 }.holds(path)).count());
        assert_eq!(sizes.iter().sum::<usize>(), paths.len());
        assert!(sizes.iter().all(|size| (900..1100).contains(size)), "{sizes:?}");
    }

    /// FNV-1a of "a" is 0xaf63dc4c8601ec8c.
    #[test]
    fn the_split_never_changes() {
        assert!(Shard { index: 0xaf63_dc4c % 1000 + 1, count: 1000 }.holds("a"));
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/8".parse(), Ok(Shard { index: 2, count: 8 }));
        assert!(["0/8", "9/8", "1/0", "2", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
