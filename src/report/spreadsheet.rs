//! What all CSV reports share.

/// Keeps a spreadsheet from running a cell as a formula. A negative number stays a number.
pub fn as_text(cell: &str) -> String {
    let is_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}
