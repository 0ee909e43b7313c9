//! Results as text, JSON, SARIF, JUnit and HTML.

mod palette;

pub use palette::Palette;
