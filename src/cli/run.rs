//! `headroom run`

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::args::{AgainstArgs, CompressArgs, StoreArgs};
use super::report::ReportArgs;
use crate::agents::{Agent, Pieces, cut, runs};
use crate::os::{self, Child, Ending, Stdout};
use crate::secrets::Masker;
use crate::select::SharedBudget;
use crate::session::{Session, warn};
use crate::{Options, marker};

/// A piece is read this far before it is sized. The rest of a longer one streams.
const LOOKAHEAD: u64 = 8_000_000;
/// The bytes for a token that a streamed piece is sized by. Logs have 2 to 4, and prose has 5.
const BYTES_PER_TOKEN: usize = 6;
/// A piece shown early gets one part in so many of what is left, as the end matters most.
const EARLY_SHARE: usize = 3;

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    compress: CompressArgs,
    #[command(flatten)]
    against: AgainstArgs,
    /// Keep the output within what this agent shows of a command
    #[arg(long, value_name = "AGENT", ignore_case = true)]
    fit: Option<Agent>,
    #[command(flatten)]
    report: ReportArgs,
    /// The program and its arguments, executed without a shell
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: &RunArgs, store: &StoreArgs) -> Result<Status> {
    let mut session = store.session();
    let flags = args.compress.options()?;
    session.config.options(&flags)?;
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let line = shlex::try_join(words.iter().map(AsRef::as_ref))?;
    let options = session.config.options_for(&flags, |name| runs(name, "", &[&line]));
    let options = args.against.apply(options, &mut session)?;
    let (program, rest) = (&args.command[0], &args.command[1..]);
    if session.disabled {
        return Ok(cannot_start(program, &os::become_command(program, rest)));
    }
    let child = match Child::spawn(program, rest) {
        Ok(child) => child,
        Err(error) => return Ok(cannot_start(program, &error)),
    };
    let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
    let shared_budget = options.budget.map(SharedBudget::new);
    let screen = Screen { agent: args.fit, ..Screen::default() };
    let masker = options.redaction.is_everywhere.then(|| Masker::new(&options.redaction));
    let mut job = Job { args, name: &name, session, options, shared_budget, screen, read: 0 };
    let ending = job.show_all(Pieces::new(child, masker))?;
    if let Some(signal) = ending.signal() {
        warn(&format!("{name} was ended by {signal}"));
    }
    Ok(Status::Child(ending.code()))
}

pub(super) fn cannot_start(program: &OsStr, error: &io::Error) -> Status {
    let name = program.to_string_lossy();
    if error.kind() != ErrorKind::NotFound {
        warn(&format!("{name}: {error}"));
        return Status::Child(126);
    }
    let hint = if name.contains([' ', '|', ';', '&']) {
        let line = shlex::try_quote(&name).unwrap_or_default();
        &format!("; `run` starts no shell, so write: headroom run -- sh -c {line}")
    } else if name.contains('=') {
        "; `run` starts no shell, so put `env` before it"
    } else {
        ""
    };
    warn(&format!("{name}: command not found{hint}"));
    Status::Child(127)
}

struct Job<'a> {
    args: &'a RunArgs,
    name: &'a str,
    session: Session,
    options: Options,
    /// What the pieces shown so far have left of the budget.
    shared_budget: Option<SharedBudget>,
    screen: Screen,
    /// The command's own output so far, as the agent weighs it.
    read: usize,
}

impl Job<'_> {
    fn show_all(&mut self, mut pieces: Pieces) -> Result<Ending> {
        let (ending, shown) = loop {
            // An early piece must leave the last one room for its marker.
            let has_room = self.shared_budget.is_none_or(|it| it.serves(2));
            pieces.start(has_room && !self.args.report.json);
            let mut head = Vec::new();
            pieces.by_ref().take(LOOKAHEAD).read_to_end(&mut head)?;
            if pieces.finished && (head.len() as u64) < LOOKAHEAD {
                let ending = pieces.child.wait()?;
                if head.is_empty() && self.screen.written > 0 {
                    return Ok(ending);
                }
                self.note_cut(&head, ending.code() != 0);
                let options = self.size(Some(&head), 1, ending.code() != 0);
                break (ending, self.show(&mut head.as_slice(), &options));
            }
            self.note_cut(&head, false);
            let options = if (head.len() as u64) < LOOKAHEAD {
                self.size(Some(&head), EARLY_SHARE, true)
            } else {
                // This piece may spend all of a budget, so it has to be the last.
                pieces.may_cut &= self.shared_budget.is_none();
                self.size(None, 1, true)
            };
            let shown = self.show(&mut head.chain(&mut pieces), &options);
            if pieces.finished || shown.is_err() {
                break (pieces.child.wait()?, shown);
            }
        };
        match shown {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ending),
        }
    }

    /// Tells the ledger how much the agent would have shown of the piece that starts so.
    fn note_cut(&mut self, head: &[u8], failed: bool) {
        let Some(agent) = self.args.fit else { return };
        let room = agent.shell_cut(failed).saturating_sub(self.read);
        self.session.readers_cut = cut::tokens_shown(agent, head, room);
        self.read += agent.weight(head);
    }

    /// Gives the next piece one part in `parts` of what is left of the budget and the agent's cut.
    fn size(&mut self, piece: Option<&[u8]>, parts: usize, may_fail: bool) -> Options {
        let mut budget = self.shared_budget.map(|it| it.share(parts));
        let options = self.options.capped(budget);
        let Some(agent) = self.args.fit else { return options };
        let whole = agent.shell_cut(may_fail);
        // A server's later output is read in later calls, so the cut never runs out altogether.
        let bytes = (whole.saturating_sub(self.screen.written) / parts).max(whole / 5);
        match piece {
            Some(piece) if agent.weight(piece) <= bytes => {}
            Some(piece) => {
                budget = cut::within(&mut self.session, &options, agent, piece, bytes).budget
            }
            None => budget = Some(budget.unwrap_or(usize::MAX).min(bytes / BYTES_PER_TOKEN)),
        }
        options.capped(budget)
    }

    fn show(&mut self, piece: &mut dyn Read, options: &Options) -> io::Result<()> {
        self.screen.starts_piece = true;
        let (session, name) = (&mut self.session, Some(self.name));
        let report =
            self.args.report.filter(session, options, piece, None, name, &mut self.screen)?;
        self.shared_budget.iter_mut().for_each(|it| it.spend(report.tokens_out));
        Ok(())
    }
}

/// Standard output, where a piece's marker starts a line even if the last piece did not end one.
#[derive(Default)]
struct Screen {
    agent: Option<Agent>,
    /// The bytes written so far, as the agent weighs them.
    written: usize,
    mid_line: bool,
    starts_piece: bool,
}

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if std::mem::take(&mut self.starts_piece)
            && self.mid_line
            && bytes.starts_with(marker::OPENING.as_bytes())
        {
            Stdout.write_all(b"\n")?;
        }
        Stdout.write_all(bytes)?;
        self.written += self.agent.map_or(bytes.len(), |agent| agent.weight(bytes));
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
