//! Results as text, JSON, SARIF, JUnit and HTML.

pub mod ask;
pub mod batch;
pub mod check;
pub mod compare;
pub mod diagram;
pub mod evolution;
pub mod experiment;
pub mod files;
pub mod generate;
pub mod html;
pub mod learn;
mod palette;
mod spreadsheet;
mod tree;
mod values;

pub use palette::Palette;
