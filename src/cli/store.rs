//! `headroom list`, `forget` and `gc`

use std::io::Write;

use anyhow::Result;
use clap::Args;
use indicatif::DecimalBytes;

use super::Status;
use super::args::StoreArgs;
use super::report::{self, grouped};
use crate::os::Stdout;
use crate::text;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct ForgetArgs {
    /// What to erase, as `headroom list` names it
    hash: Option<String>,
    /// Erase every original, what was sent to models, and the savings ledger
    #[arg(long)]
    all: bool,
}

pub fn list(store: &StoreArgs) -> Result<Status> {
    let mut session = store.session();
    let store = session.require_store()?;
    let (originals, texts) = (store.list()?, store.loose_texts()?);
    let mut out = report::stdout();
    if originals.is_empty() && texts.is_empty() {
        writeln!(out, "No originals in {}.", text::inert(&store.path().to_string_lossy()))?;
    } else {
        let mut rows = vec![
            ["hash", "last used", "format", "size", "tokens in", "out", "command"]
                .map(String::from)
                .to_vec(),
        ];
        rows.extend(originals.into_iter().map(|original| {
            vec![
                original.name,
                original.used,
                original.format,
                DecimalBytes(original.bytes).to_string(),
                grouped(original.tokens_in.cast_signed()),
                grouped(original.tokens_out.cast_signed()),
                original.command.unwrap_or_default(),
            ]
        }));
        rows.extend(texts.into_iter().map(|text| {
            let size = DecimalBytes(text.bytes).to_string();
            [&text.name, &text.used, "as sent", &size, "", "", ""].map(String::from).to_vec()
        }));
        report::table(&rows, 3..6, &mut out)?;
    }
    out.flush()?;
    Ok(Status::Success)
}

pub fn forget(args: &ForgetArgs, store: &StoreArgs) -> Result<Status> {
    let mut session = store.session();
    let store = session.require_store()?;
    let forgotten = match &args.hash {
        Some(hash) => store.forget(hash)?,
        None => store.forget_all()?,
    };
    writeln!(Stdout, "Erased {}.", forgotten.what)?;
    if forgotten.damaged_store {
        store.take_notice();
        writeln!(Stdout, "Deleted the damaged store too, as it could hold a copy.")?;
    }
    Ok(Status::Success)
}

pub fn gc(store: &StoreArgs) -> Result<Status> {
    let swept = store.session().require_store()?.collect_garbage()?;
    let (pruned, unfinished) = (
        text::counted(swept.pruned, "original"),
        text::counted(swept.unfinished, "unfinished stream"),
    );
    writeln!(Stdout, "Pruned {pruned} and {unfinished}.")?;
    Ok(Status::Success)
}
