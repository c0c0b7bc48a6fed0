//! The one table that says what goes first when not everything fits.

/// Why a unit deserves room, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// Progress, passing tests, generated text: a count says as much.
    Noise,
    /// An ordinary line, record or sentence.
    #[default]
    Routine,
    /// What stands around something greater: quoted source, a dump, a neighbouring line.
    Context,
    /// What stands for the rest: the first and the last, an opening, the best ranked.
    Sample,
    /// What names a part of the input: a heading, a file, a signature, a kind of line.
    Outline,
    /// A rare value, an outlier, a change.
    Odd,
    Warning,
    /// Counts and spans of the whole.
    Summary,
    /// The when, where and why of a failure, beyond its core.
    Cause,
    /// The core of a kind of failure.
    Failure,
    /// What the rest cannot be read without: a table's header, the tool's own verdict.
    Key,
}

/// Without a budget, essential units may take a digest up to this many tokens.
pub const CEILING: usize = 8000;
/// A match with the query is strong at this share of the best one, and counts for nothing but
/// ties below the weak share.
pub const STRONG_MATCH: f32 = 0.5;
pub const WEAK_MATCH: f32 = 0.2;
/// The share of the room that strong matches are sure of. Failures and oddities are sure of the rest.
pub const MATCH_SHARE: f32 = 0.5;
