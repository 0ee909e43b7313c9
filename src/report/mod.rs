//! Results as text, JSON, SARIF, JUnit and HTML.

pub mod check;
pub mod diagram;
pub mod html;
mod palette;

pub use palette::Palette;
