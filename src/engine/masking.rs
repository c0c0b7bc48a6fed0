//! Keeps credentials out of digests. A digest looks for rare lines and tabulates values, so it would
//! pick out the very lines that hold them.
//!
//! It may also cut a value short, or part it from its key. So it is not masked itself: one that may
//! show a secret is made again, from masked text. The store keeps the original.

use super::cut::Cut;
use crate::secrets::{self, MASK, Redaction};
use crate::select::MayOmit;
use crate::{Format, Options, marker, tokens};

const NOTE: &str = "secrets masked";
/// The most tokens that the note adds to a marker.
const NOTE_TOKENS: usize = 5;

/// How to mask the input of this digest, if it has to be searched.
pub fn needed(digest: &str, format: Format, options: &Options) -> Option<Redaction> {
    // The model may edit by what these show, and they pass byte for byte around their gaps.
    let holds_files =
        matches!(format, Format::Code | Format::Diff) || options.focus.may_omit < MayOmit::Content;
    let Options { redaction, .. } = options;
    if holds_files || redaction.is_everywhere || !secrets::may_show(digest, format, redaction) {
        return None;
    }
    Some(Redaction { is_everywhere: true, lacks_patterns: false, ..redaction.clone() })
}

/// The options for the second digest, which leave room for the note.
pub fn options(options: &Options) -> Options {
    options.capped(options.budget.map(|budget| budget.saturating_sub(NOTE_TOKENS)))
}

/// The second digest, with a marker that says that it has masks.
pub fn noted(cut: Cut) -> Cut {
    if !cut.text.contains(MASK) {
        return cut;
    }
    let text = marker::adding(&cut.text, NOTE);
    Cut { tokens: tokens::count(&text), text, ..cut }
}

/// All of a masked text, for when that is so short that nothing else has to go.
pub fn whole(masked: &str, name: &str) -> Cut {
    let text = marker::marker(NOTE, name, "") + masked;
    Cut { tokens: tokens::count(&text), text, dropped: Vec::new() }
}
