//! `headroom --merge FILE...`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Job;
use super::unpack::Unpacked;
use crate::cli::input::Input;
use crate::engine::merge::{self, Log, Timeline};
use crate::os::Stdout;
use crate::session::warn;
use crate::{Format, Options};

impl Job<'_> {
    /// Filters the files as one timeline. One that cannot be read does not stop the rest.
    pub(super) fn merged(
        &mut self,
        files: &[PathBuf],
        zone: Option<i32>,
        options: &Options,
    ) -> Result<()> {
        let (mut paths, mut inputs) = (Vec::<&Path>::new(), Vec::new());
        // A file that two patterns match must not count twice.
        let mut opened = foldhash::HashSet::default();
        for path in files {
            if !opened.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            match Input::open(path, self.interrupt) {
                Ok(input) => {
                    paths.push(path);
                    inputs.push(input);
                }
                Err(error) => self.fail(&format!("{error:#}")),
            }
        }
        let unpacked = inputs.iter_mut().map(|input| Unpacked::new(input));
        let mut contents = unpacked.collect::<Result<Vec<_>, _>>()?;
        let mut logs = Vec::new();
        for ((name, content), path) in
            merge::names(&paths).into_iter().zip(&mut contents).zip(&paths)
        {
            match Log::new(name, path, content) {
                Ok(log) => logs.push(log),
                Err(error) => self.fail(&format!("cannot merge {}: {error:#}", path.display())),
            }
        }
        let mut timeline = Timeline::new(logs, zone);
        timeline.warnings.iter().for_each(|warning| warn(warning));
        let options = options.clone().format(Format::Log);
        self.report.filter(self.session, &options, &mut timeline, None, None, &mut Stdout)?;
        drop(timeline);
        for (content, path) in contents.into_iter().zip(paths) {
            content.damage.inspect(|damage| self.tell_of(damage, path));
        }
        for error in inputs.into_iter().filter_map(|input| input.finish().err()) {
            self.fail(&format!("{error:#}"));
        }
        Ok(())
    }
}
