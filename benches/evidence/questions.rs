//! Whether the answer to a question survives when the articles around it are cut to a budget.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::filter::{Filter, tokens};

/// The articles that are joined into one input.
const ARTICLES: usize = 8;
const BUDGET: usize = 600;

#[derive(Deserialize)]
struct Squad {
    data: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    text: String,
}

pub fn ask(file: &Path, filter: &Filter) -> Result<()> {
    let name = file.display();
    let json = std::fs::read(file).with_context(|| format!("cannot read {name}"))?;
    let squad: Squad = serde_json::from_slice(&json)
        .with_context(|| format!("{name} is not in SQuAD's format"))?;
    let (mut kept, mut sizes) = (0, Vec::new());
    for articles in squad.data.chunks(ARTICLES) {
        let paragraphs = || articles.iter().flat_map(|article| &article.paragraphs);
        let text =
            paragraphs().map(|paragraph| &*paragraph.context).collect::<Vec<_>>().join("\n\n")
                + "\n";
        let size = tokens(&text) as f64;
        for Question { question, answers } in paragraphs().flat_map(|paragraph| &paragraph.qas) {
            let output = filter
                .output(text.as_bytes(), &[("query", question), ("budget", &BUDGET.to_string())])?;
            kept += usize::from(
                tokens(&output) <= BUDGET
                    && answers.iter().any(|answer| output.contains(&answer.text)),
            );
            sizes.push(size);
        }
    }
    let (asked, share) = (sizes.len(), crate::percent((kept, sizes.len())));
    println!(
        "{name}: {kept} of {asked} answers ({share:.1}%) kept in {BUDGET} of {:.0} tokens",
        crate::mean(&sizes)
    );
    Ok(())
}
