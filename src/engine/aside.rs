//! Work that goes on beside the main thread. It changes how soon a result comes, never what it is.

use std::panic::resume_unwind;
use std::thread::Scope;

/// For an input of fewer bytes, a thread costs more than it saves.
const THREAD_PAYS: usize = 8 * 1024;

/// Starts a job on `bytes` of input, and gives the function that waits for its result.
pub fn aside<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    bytes: usize,
    job: impl FnOnce() -> T + Send + 'scope,
) -> Box<dyn FnOnce() -> T + 'scope> {
    if bytes < THREAD_PAYS {
        return Box::new(job);
    }
    let thread = scope.spawn(job);
    Box::new(|| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
}
