//! The order of one step. This is the only code that sees every component.
//!
//! A step opens with whatever is discrete: events, workers that start and stop, and who holds which horizon. Load then
//! flows at steady rates until the step closes.

mod components;
mod events;
mod recorder;
mod sequel;
mod simulation;
mod size;
mod solver;
mod start;
mod stepping;
mod tracks;

use std::sync::Arc;

use self::components::Components;
use self::events::Script;
use self::recorder::Recorder;
pub use self::sequel::Sequel;
pub use self::simulation::{Options, Simulation, run};
pub use self::size::TooLarge;
use self::solver::Solver;
use crate::Model;
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, TIME};
use crate::rounding::INSTANT_S;
use crate::server::SlotLimits;
use crate::timers::{Timer, Timers};

/// Freeing the ledger's old rows takes a look at every component, so it is done only once in so many steps.
const STEPS_BETWEEN_FORGETTING: u64 = 64;
/// Copying this many columns of a ledger row costs about as much as advancing one component.
const COLUMNS_PER_UNIT_OF_WORK: usize = 16;
/// Weights from profiling: a subscription costs as much as `PART_WEIGHT` workloads, and the rest of a step as much as
/// `TURNS_PER_STEP` turns of the solver.
const PART_WEIGHT: u64 = 3;
const TURNS_PER_STEP: u64 = 4;

#[derive(Clone, Debug)]
struct Engine {
    options: Options,
    catalog: Arc<Catalog>,
    script: Script,
    all: Components,
    ledger: Ledger,
    journal: Journal,
    solver: Solver,
    recorder: Recorder,
    /// What counts towards [`TooLarge::Work`].
    size: u64,
}

impl Engine {
    /// The state in which a run begins, ready for its first step.
    fn new(model: &Model, options: Options) -> Self {
        let catalog = Arc::new(Catalog::new(model));
        let (mut ledger, mut journal) = (Ledger::new(catalog.width()), Journal::new(options.averages_sawteeth));
        let mut all = start::components(model, options, &catalog, &mut ledger, &mut journal);
        let mut solver = Solver::new(model, &ledger);
        all.configure(0, &catalog);
        // A starting backlog was written before the standbys connected.
        let standbys = std::mem::take(&mut all.standbys);
        solver.estimate_afresh(&mut all, &ledger, &catalog);
        all.standbys = standbys;
        start::write_backlogs(model, &mut all, &catalog, &mut ledger);
        let recorder = Recorder::new(&all, &ledger, solver.rates());
        Self { options, catalog, script: Script::new(model), all, ledger, journal, solver, recorder, size: 0 }
    }

    fn now_s(&self) -> f64 {
        self.journal.now_s()
    }

    /// Does what is due at this instant, and works out the rates that follow.
    fn settle(&mut self) {
        self.end_transactions();
        while let Some(action) = self.script.next_due(self.journal.now_s()) {
            self.journal.disturb();
            events::act(action, &mut self.all, &self.catalog, &self.ledger, &mut self.journal);
        }
        self.settle_servers();
        self.launch_workers();
        self.take_holds();
        if self.journal.undisturbed_for_s() > 0.0 {
            self.solver.estimate(&mut self.all, &self.ledger, &self.catalog.machine);
        } else {
            self.solver.estimate_afresh(&mut self.all, &self.ledger, &self.catalog);
        }
        self.all.workloads.iter_mut().for_each(|clients| clients.open_step());
    }

    /// The end of the longest step that passes no timer, and over which the rates change little.
    fn plan_step(&self) -> f64 {
        let (all, mut timers) = (&self.all, self.timers());
        let step_s = stepping::longest_step_s(all, &self.journal, self.solver.rates(), self.options.step_scale);
        timers.set(Timer::Accuracy, self.now_s() + step_s);
        self.script.schedule(&mut timers);
        all.primaries.iter().for_each(|primary| primary.schedule(&self.journal, &mut timers));
        all.standbys.iter().for_each(|standby| standby.schedule(&all.primaries[standby.primary()], &mut timers));
        all.parts.iter().for_each(|part| part.schedule(&all.primaries[part.publisher()], &mut timers));
        timers.next_s()
    }

    /// Works out the rates of a step's middle, and returns its end: sooner than planned where, at those rates, a
    /// backlog runs out, a round ends or a limit is reached.
    fn open_step(&mut self, planned_s: f64) -> f64 {
        let (now_s, mut timers) = (self.now_s(), self.timers());
        let planned_s = planned_s.max(now_s + INSTANT_S);
        self.solver.solve_and_price(now_s.midpoint(planned_s), &mut self.all, &self.ledger, &self.catalog);
        timers.set(Timer::Accuracy, planned_s);
        let Components { primaries, workloads, parts, .. } = &mut self.all;
        primaries.iter().for_each(|primary| primary.expect(&mut timers));
        parts.iter().for_each(|part| part.expect(&primaries[part.subscriber()], &self.ledger, &mut timers));
        let to_s = timers.next_s();
        workloads.iter_mut().for_each(|clients| clients.shorten_step((to_s - now_s) / (planned_s - now_s)));
        to_s
    }

    /// Lets the load flow until `to_s`.
    fn close_step(&mut self, to_s: f64) {
        let size = self.size_of_step();
        let Self { all, ledger, journal, catalog, solver, .. } = self;
        let (from_s, step_s) = (journal.now_s(), to_s - journal.now_s());
        let rounds: u64 = all.parts.iter_mut().map(|part| part.advance_rounds(to_s, ledger, journal)).sum();

        let totals = ledger.push(to_s);
        all.workloads.iter_mut().for_each(|clients| clients.advance(totals, step_s));
        all.primaries.iter().for_each(|primary| primary.transactions().add_writes(totals, step_s));
        all.parts.iter().for_each(|part| part.add_copies(totals, step_s));
        all.apply_order.iter().for_each(|&part| all.parts[part].advance(from_s, ledger));
        all.primaries.iter().for_each(|primary| primary.write_page_images(ledger));
        all.parts.iter_mut().for_each(|part| part.close_step(&all.primaries[part.publisher()], ledger));
        all.standbys.iter_mut().for_each(|standby| standby.advance(ledger, step_s, &catalog.machine));
        for node in all.primaries.keys() {
            let kept = all.kept_by(node, ledger);
            all.primaries[node].advance(from_s, ledger, solver.rates(), kept);
        }
        journal.advance(to_s);

        self.size += size + rounds;
        let weighted = size + (PART_WEIGHT - 1) * all.parts.len() as u64 + all.standbys.len() as u64;
        let work = weighted * (TURNS_PER_STEP + solver.take_turns()) / TURNS_PER_STEP + rounds;
        self.recorder.record(from_s, work, all, ledger, solver);
        if self.recorder.totals().steps.is_multiple_of(STEPS_BETWEEN_FORGETTING) {
            self.forget_history();
        }
    }

    /// What any step adds to `size`, at least.
    fn size_of_step(&self) -> u64 {
        (1 + self.all.parts.len() + self.all.workloads.len() + self.catalog.width() / COLUMNS_PER_UNIT_OF_WORK) as u64
    }

    fn check_size(&self) -> Result<(), TooLarge> {
        TooLarge::Work.check(self.size as f64)?;
        TooLarge::TableSyncs.check(self.journal.table_syncs() as f64)?;
        TooLarge::History.check(self.cells() as f64)
    }

    /// The memory that its history takes, in numbers.
    fn cells(&self) -> usize {
        self.ledger.cells() + self.recorder.cells()
    }

    fn timers(&self) -> Timers {
        Timers::new(self.now_s(), self.options.step_scale)
    }

    fn end_transactions(&mut self) {
        for node in self.all.primaries.keys() {
            let passed_s = self.all.passed_s(node, self.journal.now_s());
            self.all.primaries[node].transactions_mut().settle(passed_s, &mut self.ledger, &mut self.journal);
        }
    }

    fn settle_servers(&mut self) {
        let Self { all: Components { primaries, standbys, parts, .. }, ledger, journal, .. } = self;
        for (node, primary) in primaries.iter_mut_enumerated() {
            let (at_checkpoint, mut is_past_limit) = (primary.checkpoint_has_ended(), false);
            if let Some(limits) = SlotLimits::of(primary.settings()) {
                for part in parts.iter_mut().filter(|part| part.publisher() == node) {
                    is_past_limit |= part.check_slots(limits, at_checkpoint, ledger, journal);
                }
                for standby in standbys.iter_mut().filter(|standby| standby.primary() == node) {
                    is_past_limit |= standby.check_slot(limits, at_checkpoint, ledger, journal);
                }
            }
            primary.await_checkpoint(is_past_limit);
            primary.settle(journal);
        }
        standbys.iter_mut().for_each(|standby| standby.settle(&primaries[standby.primary()], journal));
    }

    /// Leaders come first, then table syncs, and parallel workers take what is left (`logicalrep_worker_launch`).
    fn launch_workers(&mut self) {
        let Self { all, ledger, journal, catalog, .. } = self;
        all.each_part(|part, ends| part.settle(ends, ledger, catalog, journal));
        all.count_usage();
        all.each_part(|part, ends| part.launch_leader(ends, ledger, journal));
        all.each_part(|part, ends| part.launch_syncs(ends, ledger, catalog, journal));
        all.each_part(|part, ends| part.launch_parallel_workers(ends.subscriber, ledger));
        all.configure(self.script.events_done(), catalog);
    }

    /// The rates here are still those of the last step, since this one's depend on the horizons.
    fn take_holds(&mut self) {
        let Self { all, ledger, journal, solver, options, .. } = self;
        let (now_s, rates) = (journal.now_s(), solver.rates());
        all.primaries.iter_mut().for_each(|primary| primary.renew_holds(now_s));
        all.each_part(|part, ends| part.hold_for_transactions(ends, ledger));
        all.standbys.iter_mut().for_each(|standby| standby.hold(&mut all.primaries[standby.primary()], rates, journal));
        all.each_part(|part, ends| part.join_conflict_slot(ends.subscriber, now_s));
        all.each_part(|part, ends| part.hold_conflict_slot(ends.subscriber, ledger, rates, options.phase_s, journal));
    }

    fn forget_history(&mut self) {
        let (all, now_s) = (&self.all, self.now_s());
        let horizons = all.primaries.iter().map(|primary| primary.horizon().at(now_s));
        let oldest_s = horizons.chain(all.standbys.iter().filter_map(|it| it.replayed_s())).fold(now_s, f64::min);
        let slots = all.parts.iter().filter_map(|part| part.slot_position());
        self.ledger.forget_before(slots.fold(self.ledger.find(TIME, oldest_s), f64::min));
    }
}
