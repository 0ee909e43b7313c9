//! Results as text, JSON, SARIF, JUnit and HTML.

pub mod check;
pub mod diagram;
pub mod html;
mod palette;
mod values;

pub use palette::Palette;
