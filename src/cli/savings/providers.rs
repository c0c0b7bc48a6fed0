//! The tokens that providers reported through the proxy.

use std::io::{self, Write};

use serde::Serialize;

use crate::agents::messages::{Prices, WRITE_FOR_AN_HOUR};
use crate::cli::report::{self, grouped};
use crate::store::{ModelTotals, Usage};

#[derive(Serialize)]
pub struct Providers {
    provider_replies: u64,
    provider_input_tokens: u64,
    provider_cached_tokens: u64,
    provider_cache_write_tokens: u64,
    provider_output_tokens: u64,
    models: Vec<Model>,
}

#[derive(Serialize)]
struct Model {
    #[serde(flatten)]
    totals: ModelTotals,
    /// All of its tokens, each weighted by its price.
    weighted: u64,
}

impl Providers {
    pub fn new(models: Vec<ModelTotals>) -> Self {
        let sum = |count: fn(&ModelTotals) -> u64| models.iter().map(count).sum();
        Self {
            provider_replies: sum(|model| model.replies),
            provider_input_tokens: sum(|model| model.usage.input),
            provider_cached_tokens: sum(|model| model.usage.cached),
            provider_cache_write_tokens: sum(|model| model.usage.cache_write),
            provider_output_tokens: sum(|model| model.usage.output),
            models: (models.into_iter())
                .map(|totals| Model { weighted: weighted(&totals.usage), totals })
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let header = [
            "",
            "replies",
            "all input",
            "read from cache",
            "written to cache",
            "output",
            "weighted",
        ];
        let mut rows = vec![header.map(String::from).to_vec()];
        for Model { totals: ModelTotals { replies, usage }, weighted } in &self.models {
            let counts =
                [*replies, usage.input, usage.cached, usage.cache_write, usage.output, *weighted];
            let mut row = vec![usage.model.as_deref().unwrap_or("(unnamed)").to_owned()];
            row.extend(counts.map(|count| grouped(count.cast_signed())));
            rows.push(row);
        }
        writeln!(out, "\nThrough the proxy, as the providers counted it:")?;
        report::table(&rows, 1..7, out)?;
        writeln!(out, "Weighted counts each token by its price, with plain input as 1.")
    }
}

fn weighted(usage: &Usage) -> u64 {
    let prices = Prices::of(usage.model.as_deref().unwrap_or_default());
    let parts = [
        (usage.input.saturating_sub(usage.cached + usage.cache_write), 1.0),
        (usage.cached, prices.read),
        (usage.cache_write.saturating_sub(usage.cache_write_hour), prices.write),
        (usage.cache_write_hour, WRITE_FOR_AN_HOUR),
        (usage.output, prices.output),
    ];
    parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>().round() as u64
}
