//! Plays a history from its start.

use crate::{History, Problem, World};

impl History {
    /// The state after the last step.
    pub fn play(&self) -> Result<World, Problem> {
        self.play_first(self.steps.len())
    }

    /// The state after the first `count` steps.
    pub fn play_first(&self, count: usize) -> Result<World, Problem> {
        let mut world = World::new(self.settings, &self.initial_rows)?;
        self.steps.iter().take(count).try_for_each(|step| world.step(step))?;
        Ok(world)
    }

    /// Leaves out the steps that cannot happen, as after a change of settings. Returns how many there were.
    pub fn drop_impossible_steps(&mut self) -> usize {
        // Trying a step out copies the world, so only do that when some step needs it.
        let (Err(_), Ok(mut world)) = (self.play(), self.play_first(0)) else { return 0 };
        let count = self.steps.len();
        self.steps.retain(|step| {
            let mut next = world.clone();
            next.step(step).map(|()| world = next).is_ok()
        });
        count - self.steps.len()
    }
}
