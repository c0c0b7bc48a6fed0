//! `headroom man` and `headroom completions`, both generated from the flags.

use std::io::Write;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Status};
use crate::os::Stdout;

#[derive(Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"
0 on success; 1 when \\fBretrieve\\fR matches nothing or \\fBdoctor\\fR finds a fault; 2 for bad usage, an
unreadable file, or an unknown or pruned hash. \\fBrun\\fR exits as its child did, and \\fBhook\\fR always exits 0.
";

/// One page, with a section for each subcommand.
pub fn man() -> Result<Status> {
    let command = Cli::command();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let name = format!("headroom {}", subcommand.get_name());
        let mut subcommand = subcommand.clone().bin_name(&name).disable_help_flag(true);
        subcommand.build();
        let man = Man::new(subcommand.clone());
        let mut section = Vec::new();
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        if subcommand.get_arguments().next().is_some() {
            man.render_options_section(&mut section)?;
        }
        writeln!(page, ".SH \"{}\"", name.to_uppercase())?;
        for line in String::from_utf8(section)?.lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    page.write_all(EXIT_STATUS.as_bytes())?;
    let examples = super::EXAMPLES
        .lines()
        .skip(1)
        .map(|line| line.trim().replace('-', "\\-").replace('\'', "\\(aq"));
    writeln!(page, ".SH EXAMPLES\n.nf\n{}\n.fi", examples.collect::<Vec<_>>().join("\n"))?;
    Stdout.write_all(&page)?;
    Ok(Status::Success)
}

pub fn completions(args: &CompletionsArgs) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "headroom", &mut script);
    Stdout.write_all(&script)?;
    Ok(Status::Success)
}
