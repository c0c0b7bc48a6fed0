//! The points of a numeric series that tell its story: its extremes, spikes and level changes.

/// A level is the median of this many points, so that a spike of up to three is no level.
const WINDOW: usize = 7;
/// A point or a step counts when it is this many times the noise. Gaussian noise reaches 4 every
/// few thousand points.
const FAR: f64 = 5.0;

/// The notable points by their index, each with how far it stands out, in multiples of the noise.
pub fn turns(values: &[f64]) -> Vec<(usize, f64)> {
    if values.len() < 4 * WINDOW {
        return Vec::new();
    }
    let mut steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let slope = median(&mut steps);
    steps.iter_mut().for_each(|step| *step = (*step - slope).abs());
    // Where most steps are equal, their mean gives the scale.
    let mean = steps.iter().sum::<f64>() / steps.len() as f64;
    let noise = median(&mut steps).max(mean * 0.8);
    if noise <= 0.0 {
        return Vec::new();
    }
    let of_window =
        |window: &[f64]| median(&mut std::array::from_fn::<_, WINDOW, _>(|at| window[at]));
    let levels: Vec<f64> = values.windows(WINDOW).map(of_window).collect();
    let level = |middle: usize| levels[middle.saturating_sub(WINDOW / 2).min(levels.len() - 1)];
    let spike = |at: usize| (at, (values[at] - level(at)).abs() / noise);
    let mut turns: Vec<_> = (0..values.len()).map(spike).filter(|it| it.1 > FAR).collect();
    let shift =
        |at: usize| (levels[at] - levels[at - WINDOW] - slope * WINDOW as f64).abs() / noise;
    let shifted: Vec<usize> = (WINDOW..levels.len()).filter(|&at| shift(at) > FAR).collect();
    // One change shows in several neighbouring windows, and happened at their largest step.
    for run in shifted.chunk_by(|a, b| a + 1 == *b) {
        let step = |at: usize| (values[at] - values[at - 1]).abs();
        if let Some(&at) = run.iter().max_by(|&&a, &&b| step(a).total_cmp(&step(b))) {
            turns.extend([(at - 1, shift(at)), (at, shift(at))]);
        }
    }
    turns
}

fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
