//! Least squares over positive constants.

use rmpfit::{MPConfig, MPFitter, MPPar, MPResult, MPSide};

/// Each constant is pulled towards its start this weakly, so that one which the data leaves free stays there.
const PULL: f64 = 0.02;
/// The step for slopes, as a change in the logarithm. It is wide enough to pass over the model's own steps.
const SLOPE_STEP: f64 = 0.06;
/// A constant stays within a factor of e to this power of its start.
const REACH: f64 = 7.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fitted {
    pub values: Vec<f64>,
    /// How far each value could move, as a change in its logarithm, before the residuals worsen by one with the others
    /// free to follow. One that the data does not determine has a spread of 50.
    pub spreads: Vec<f64>,
    /// How the values move together. Row i has the weights of independent errors 0 to i in value i, and their squares add
    /// up to 1: it is the Cholesky factor of the correlations.
    pub weights: Vec<Vec<f64>>,
    pub residuals: Vec<f64>,
}

/// Finds the values that make the squares of `residuals` least, starting from `start`.
///
/// `residuals` gives as many finite numbers each time, each an error over its tolerance. `None` if it does not.
pub fn least_squares(start: &[f64], mut residuals: impl FnMut(&[f64]) -> Vec<f64>) -> Option<Fitted> {
    let points = residuals(start).len();
    let limited = || MPPar {
        limited_low: true,
        limited_up: true,
        limit_low: OFFSET - REACH,
        limit_up: OFFSET + REACH,
        step: SLOPE_STEP,
        side: MPSide::Both,
        ..MPPar::new()
    };
    let mut problem = Problem {
        start,
        residuals: &mut residuals,
        points,
        parameters: start.iter().map(|_| limited()).collect(),
        config: MPConfig { ftol: 1e-4, xtol: 1e-5, max_iter: 30, step_factor: 0.03, ..MPConfig::new() },
    };
    let mut logs = vec![OFFSET; start.len()];
    let status = problem.mpfit(&mut logs).ok()?;
    let weights =
        cholesky(start.len(), |i, j| status.covar[i * start.len() + j] / (status.xerror[i] * status.xerror[j]));
    Some(Fitted {
        values: problem.values(&logs),
        weights,
        spreads: status.xerror,
        residuals: status.resid[..points].to_vec(),
    })
}

fn cholesky(size: usize, correlation: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for i in 0..size {
        let mut row: Vec<f64> = Vec::new();
        for (j, earlier) in rows.iter().enumerate() {
            let shared: f64 = row.iter().zip(earlier).map(|(a, b)| a * b).sum();
            row.push((correlation(i, j) - shared) / earlier[j]);
        }
        row.push((1.0 - row.iter().map(|weight| weight * weight).sum::<f64>()).max(f64::EPSILON).sqrt());
        rows.push(row);
    }
    rows
}

/// Parameters are logarithms of the change from the start, moved off zero because the first step is a share of them.
const OFFSET: f64 = 10.0;

struct Problem<'a> {
    start: &'a [f64],
    residuals: &'a mut dyn FnMut(&[f64]) -> Vec<f64>,
    points: usize,
    parameters: Vec<MPPar>,
    config: MPConfig,
}

impl Problem<'_> {
    fn values(&self, logs: &[f64]) -> Vec<f64> {
        self.start.iter().zip(logs).map(|(start, log)| start * libm::exp(log - OFFSET)).collect()
    }
}

impl MPFitter for Problem<'_> {
    fn eval(&mut self, logs: &[f64], deviates: &mut [f64]) -> MPResult<()> {
        let values = self.values(logs);
        let mut residuals = (self.residuals)(&values);
        residuals.extend(logs.iter().map(|log| PULL * (log - OFFSET)));
        if residuals.len() != deviates.len() || !residuals.iter().all(|residual| residual.is_finite()) {
            return Err(rmpfit::MPError::Eval);
        }
        deviates.copy_from_slice(&residuals);
        Ok(())
    }

    fn number_of_points(&self) -> usize {
        self.points + self.start.len()
    }

    fn config(&self) -> &MPConfig {
        &self.config
    }

    fn parameters(&self) -> &[MPPar] {
        &self.parameters
    }
}
