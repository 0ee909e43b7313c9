//! The names of the elements that are open.

#[derive(Default)]
pub(super) struct Nesting {
    /// End to end.
    names: String,
    /// Where each name starts, and whether its tag was plain. The general parser keeps what it opened until it sees an
    /// end tag, so the fast path closes only its own.
    open: Vec<(usize, bool)>,
}

impl Nesting {
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn innermost(&self) -> Option<(&str, bool)> {
        self.open.last().map(|&(start, is_plain)| (&self.names[start..], is_plain))
    }

    pub(super) fn open(&mut self, name: &str, is_plain: bool) {
        self.open.push((self.names.len(), is_plain));
        self.names.push_str(name);
    }

    pub(super) fn close(&mut self) {
        self.names.truncate(self.open.pop().map_or(0, |(start, _)| start));
    }
}
