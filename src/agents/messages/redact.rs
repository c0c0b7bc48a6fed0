//! Masks a request's results before anything else reads them, so that no secret reaches a memo, the
//! store or the model. The same result always gets the same masks, so this needs no memo itself.

use anyhow::{Result, ensure};

use super::conversation::{Entry, Field};
use super::{ReplyCall, Role, dialect};
use crate::agents::splice::{self, Node, Replacement};
use crate::secrets::Redaction;

/// The body with its results masked, and the texts of these roles. `None` if redaction is off.
pub fn masked(
    body: &str,
    reply_calls: &[ReplyCall],
    roles: &[Role],
    redaction: &Redaction,
) -> Result<Option<String>> {
    if !redaction.is_everywhere {
        return Ok(None);
    }
    let conversation = dialect::read(body, reply_calls)?;
    let spoken = conversation.entries.iter().filter_map(|entry| match *entry {
        Entry::Text(role, text) if roles.contains(&role) => Some(Field::Value(text)),
        _ => None,
    });
    let results = conversation.results.iter().flat_map(|result| result.fields.iter().copied());
    let edit = |field: Field<'_>| redaction.masked(&field.text()?);
    let edits = results.chain(spoken).filter_map(|field| {
        let text = edit(field)?;
        let stays_data = field.is_data() && Node::parse(&text).is_ok();
        Some(if stays_data {
            Replacement { old: field.content(), json: text }
        } else {
            field.edit(&text)
        })
    });
    let body = splice::replace(body, edits.collect::<Vec<_>>());
    ensure!(
        !conversation.has_unknown_items || redaction.masked(&body).is_none(),
        "a secret may be in a message whose shape we do not know"
    );
    Ok(Some(body))
}
