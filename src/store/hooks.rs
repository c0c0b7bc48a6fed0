//! When each agent's hook last fired. It is the time of an empty file beside the database, as
//! most hook calls have no other reason to open that or to wait for its lock.

use std::time::SystemTime;

use anyhow::Result;

use super::Store;
use crate::os;

impl Store {
    pub(crate) fn record_hook(&self, agent: &str) -> Result<()> {
        let file = os::create_private(&self.sibling(&format!("-hook-{agent}"))?)?;
        Ok(file.set_modified(SystemTime::now())?)
    }

    pub(crate) fn last_hook(&self, agent: &str) -> Option<SystemTime> {
        self.sibling(&format!("-hook-{agent}")).ok()?.metadata().ok()?.modified().ok()
    }
}
