//! Room for the rest of a large file.
//!
//! A vector that doubles is copied, and the allocator holds on to the old copies, which nearly doubles the peak of a
//! load. Room that is reserved and never written takes no memory.

use super::Model;

/// Storage that can get ready to grow.
pub(crate) trait Forecast {
    /// Makes room for `factor` times the present content, if that can be had.
    fn forecast(&mut self, factor: f64);
}

/// With a margin, so that a slightly greater forecast later moves nothing.
fn further_room(len: usize, capacity: usize, factor: f64) -> usize {
    let expected = len as f64 * factor;
    if expected > capacity as f64 { (expected * 1.25) as usize - len } else { 0 }
}

impl<T> Forecast for Vec<T> {
    fn forecast(&mut self, factor: f64) {
        let _ = self.try_reserve_exact(further_room(self.len(), self.capacity(), factor));
    }
}

impl Forecast for String {
    fn forecast(&mut self, factor: f64) {
        let _ = self.try_reserve_exact(further_room(self.len(), self.capacity(), factor));
    }
}

impl Forecast for Model {
    fn forecast(&mut self, factor: f64) {
        let Model { shapes, homes, extents, links, values, strings, origin, .. } = self;
        let parts: [&mut dyn Forecast; _] = [shapes, homes, links, values, strings, &mut origin.xmi_ids];
        parts.into_iter().for_each(|part| part.forecast(factor));
        extents.iter_mut().for_each(|extent| extent.forecast(factor));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_that_grows_as_forecast_is_not_moved_again() {
        let mut numbers = vec![0_u32; 100];
        numbers.forecast(10.0);
        let capacity = numbers.capacity();
        numbers.resize(550, 0);
        numbers.forecast(2.0);
        numbers.resize(1100, 0);
        assert_eq!(numbers.capacity(), capacity);
    }
}
