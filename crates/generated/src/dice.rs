//! Random choices.

pub(crate) struct Dice(fastrand::Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn chance(&mut self, chance: f64) -> bool {
        self.0.f64() < chance
    }

    pub(crate) fn below(&mut self, count: u32) -> u32 {
        self.0.u32(..count)
    }

    pub(crate) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize].clone()
    }

    /// A round number, evenly over the orders of magnitude.
    pub(crate) fn size(&mut self, least: f64, most: f64) -> f64 {
        pghorizon_scenario::units::significant(least * (most / least).powf(self.0.f64()), 2).round()
    }

    /// A line of the file with some chance, and otherwise nothing.
    pub(crate) fn line(&mut self, chance: f64, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.chance(chance) { text(self) + "\n" } else { String::new() }
    }
}
