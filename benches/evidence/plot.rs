//! Evidence kept against tokens, for headroom under budgets and for `tail`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use plotters::prelude::*;

use crate::case::{self, Case};
use crate::filter::{Filter, tokens};

const BUDGETS: [&str; 6] = ["125", "250", "500", "1000", "2000", "4000"];
const TAILS: [&str; 8] = ["5", "12", "25", "50", "100", "200", "400", "800"];
const OURS: RGBColor = RGBColor(0, 114, 178);
const THEIRS: RGBColor = RGBColor(213, 94, 0);

pub fn draw(folders: &[PathBuf], file: &Path) -> Result<()> {
    let page = SVGBackend::new(file, (460 * folders.len() as u32, 360)).into_drawing_area();
    page.fill(&WHITE)?;
    let (headroom, tail) = (Filter::new(None)?, Filter::new(Some("tail -n \"$COUNT\""))?);
    for (folder, panel) in folders.iter().zip(page.split_evenly((1, folders.len()))) {
        let cases = case::read(folder)?;
        let title =
            format!("{} ({} files)", folder.file_name().unwrap_or_default().display(), cases.len());
        let mut chart = ChartBuilder::on(&panel)
            .caption(title, ("sans-serif", 18))
            .margin(14)
            .margin_right(28)
            .x_label_area_size(40)
            .y_label_area_size(48)
            .build_cartesian_2d((100.0..100_000.0).log_scale(), 0.0..102.0)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_desc("mean tokens out")
            .y_desc("evidence kept, %")
            .x_label_formatter(&|tokens| format!("{tokens:.0}"))
            .y_label_formatter(&|share| format!("{share:.0}"))
            .draw()?;
        for (label, filter, option, steps, colour) in [
            ("headroom --budget N", &headroom, "budget", &BUDGETS[..], OURS),
            ("tail -n N", &tail, "count", &TAILS[..], THEIRS),
        ] {
            let points = steps.iter().map(|step| point(&cases, filter, &[(option, step)]));
            let line = LineSeries::new(points.collect::<Result<Vec<_>>>()?, colour.stroke_width(2));
            chart.draw_series(line)?.label(label).legend(move |(x, y)| {
                PathElement::new([(x, y), (x + 16, y)], colour.stroke_width(2))
            });
        }
        chart
            .draw_series([Circle::new(point(&cases, &headroom, &[])?, 5, OURS.filled())])?
            .label("headroom, no flags")
            .legend(|(x, y)| Circle::new((x + 8, y), 5, OURS.filled()));
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE)
            .draw()?;
    }
    Ok(page.present()?)
}

/// The mean tokens out, and the mean share of the evidence kept.
fn point(cases: &[Case], filter: &Filter, options: &[(&str, &str)]) -> Result<(f64, f64)> {
    let (mut sizes, mut shares) = (Vec::new(), Vec::new());
    for case in cases {
        let output = filter.output(&case.input, options)?;
        sizes.push(tokens(&output) as f64);
        shares.extend(case.kept(&output).map(crate::percent));
    }
    ensure!(!shares.is_empty(), "a folder to plot needs labels");
    Ok((crate::mean(&sizes), crate::mean(&shares)))
}
