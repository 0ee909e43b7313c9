//! Constants that can be changed while they are being fitted.
#![allow(missing_docs)]

use std::sync::atomic::{AtomicU32, Ordering};

pub struct Knob(pub &'static str, AtomicU32);

impl Knob {
    pub const fn new(name: &'static str, value: f32) -> Knob {
        Knob(name, AtomicU32::new(value.to_bits()))
    }
    #[inline]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.1.load(Ordering::Relaxed))
    }
    pub fn set(&self, value: f32) {
        self.1.store(value.to_bits(), Ordering::Relaxed)
    }
}

macro_rules! knobs {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub static $name: crate::learn::search::knob::Knob = crate::learn::search::knob::Knob::new(stringify!($name), $value);)*
        #[allow(missing_docs)]
        pub static KNOBS: &[&crate::learn::search::knob::Knob] = &[$(&$name),*];
    };
}
pub(crate) use knobs;
