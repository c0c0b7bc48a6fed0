//! Offers a file as signatures, imports, first lines of documentation, and bodies.

use super::{Definition, DefinitionKind};
use crate::select::{Excerpt, Focus, Merit, Need, Unit};
use crate::signals::source;
use crate::text::Slice;

/// Bodies are offered in pieces of this many lines, and other stretches in shorter ones.
const BODY_PIECE: usize = 80;
const LOOSE_PIECE: usize = 8;
/// A body of no more bytes than this is as cheap to show as its line range.
const SMALL_BODY: usize = 40;
/// A match in a definition's name counts this many times the best match in a body.
const NAME_MATCH: f32 = 3.0;
/// A definition whose name has this share of the best match is the one asked for, and comes whole.
const NAMED: f32 = 0.5;
/// A member's signature gets this share of the match in its holder's name.
const FROM_HOLDER: f32 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Signature,
    Import,
    /// The first line of a definition's documentation.
    Summary,
    Body,
    /// Fields, constants, comments and statements outside any function.
    Loose,
    /// A line that `--keep` matches, which must not need room for its whole body.
    Kept,
}

/// A line's role, and the definition that it belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
struct LineRole {
    role: Role,
    owner: Option<usize>,
}

/// The units of a definition's signature and of its latest piece.
#[derive(Clone, Copy)]
struct Placed {
    signature: usize,
    latest: usize,
}

pub fn draft<'a>(
    text: &'a str,
    lines: &[&str],
    definitions: &[Definition],
    focus: &Focus,
) -> Excerpt<'a> {
    let mut parts = parts(lines, definitions);
    for (part, line) in parts.iter_mut().zip(lines) {
        if part.role != Role::Signature && focus.pins(line) {
            part.role = Role::Kept;
        }
    }
    let named = name_matches(lines, definitions, focus);
    let mut excerpt = Excerpt::new(text);
    let mut placed: Vec<Option<Placed>> = vec![None; definitions.len()];
    // One for each unit.
    let mut offered: Vec<LineRole> = Vec::new();
    let (mut at, mut offset) = (0, 0);
    while at < lines.len() {
        let LineRole { role, owner } = parts[at];
        let longest =
            if matches!(role, Role::Loose | Role::Import) { LOOSE_PIECE } else { BODY_PIECE };
        let continues = |&next: &usize| {
            parts[next] == parts[at] && !(role == Role::Loose && lines[next].trim().is_empty())
        };
        let end =
            (at + 1..lines.len()).take(longest - 1).take_while(continues).last().unwrap_or(at) + 1;
        let span = offset..offset + lines[at..end].iter().map(|line| line.len()).sum::<usize>();
        let (first, length) = (lines[at], end - at);
        (at, offset) = (end, span.end);
        if role == Role::Loose && text.span(span.clone()).trim().is_empty() {
            continue;
        }
        let is_named = owner.is_some_and(|owner| named[owner] > NAMED);
        let holder = owner.and_then(|owner| placed[definitions[owner].parent?]);
        // A body needs all that comes before it, unless it is one of many pieces.
        let needs =
            |latest: usize| role == Role::Body && (is_named || offered[latest].role != Role::Body);
        let parent = match owner.and_then(|owner| placed[owner]) {
            Some(Placed { latest, .. }) if needs(latest) => Some(latest),
            own => own.or(holder).map(|placed| placed.signature),
        };
        let unit = unit(role, owner.map(|owner| &definitions[owner]), first, length);
        let unit = excerpt.push(span, unit.under(parent));
        offered.push(LineRole { role, owner });
        match owner.map(|owner| &mut placed[owner]) {
            Some(Some(Placed { latest, .. })) => *latest = unit,
            Some(place) if role == Role::Signature => {
                *place = Some(Placed { signature: unit, latest: unit })
            }
            _ => {}
        }
    }
    drop((parts, placed));
    excerpt.focus(focus);
    let units = excerpt.units_mut();
    let best = units.iter().map(|unit| unit.relevance).fold(f32::MIN_POSITIVE, f32::max);
    for (unit, LineRole { role, owner }) in units.iter_mut().zip(offered) {
        let holder =
            owner.and_then(|owner| definitions[owner].parent).map_or(0.0, |holder| named[holder]);
        let own = owner.map_or(0.0, |owner| named[owner]);
        let name = own.max(if role == Role::Signature { holder * FROM_HOLDER } else { 0.0 });
        unit.relevance = (unit.relevance / best).max(NAME_MATCH * name);
    }
    excerpt
}

fn unit(role: Role, owner: Option<&Definition>, first: &str, length: usize) -> Unit {
    let is_member = owner.is_some_and(|owner| owner.parent.is_some());
    let is_private =
        ["def _", "private ", "static "].iter().any(|it| first.trim_start().starts_with(it))
            && !first.contains("__init__");
    // What other files can use goes first, and what stands at the top before its members.
    let distance = 1 + u8::from(is_member) + 2 * u8::from(is_private);
    let wanted = |merit| Unit::new(Need::Wanted, merit).ranked(1.0 / f32::from(distance));
    match (role, owner.map(|owner| owner.kind)) {
        (Role::Signature, Some(DefinitionKind::Data)) | (Role::Summary, _) => {
            wanted(Merit::Context)
        }
        (Role::Signature, _) => wanted(Merit::Outline),
        (Role::Import, _) => wanted(Merit::Sample),
        (Role::Loose, _) if !source::is_comment(first) => Unit::new(Need::Spare, Merit::Context),
        // Short bodies first, so that the room left shows as many as it can.
        _ => Unit::new(Need::Spare, Merit::Routine).ranked(1.0 / length as f32),
    }
}

fn parts(lines: &[&str], definitions: &[Definition]) -> Vec<LineRole> {
    let is_import = |line: &str| {
        let line = line.trim_start().trim_start_matches("pub ");
        ["import ", "use ", "using ", "#include", "package ", "require"]
            .iter()
            .any(|it| line.starts_with(it))
            || line.starts_with("from ") && line.contains(" import ")
            || line.contains("= require(")
    };
    let role = |line: &&str| LineRole {
        role: if is_import(line) { Role::Import } else { Role::Loose },
        owner: None,
    };
    let mut parts: Vec<LineRole> = lines.iter().map(role).collect();
    let has_words = |at: &usize| lines[*at].bytes().filter(u8::is_ascii_alphabetic).count() > 2;
    for (index, Definition { lines: span, body, kind, .. }) in definitions.iter().enumerate() {
        let (owner, start) = (Some(index), span.start);
        // Definitions that share a line go with the first of them.
        if parts[start].role == Role::Signature {
            continue;
        }
        if is_import(lines[start]) {
            parts[span.clone()].fill(LineRole { role: Role::Import, owner: None });
            continue;
        }
        let size: usize =
            lines[*body..span.end].iter().take(SMALL_BODY).map(|line| line.trim().len() + 1).sum();
        let body = if size <= SMALL_BODY { span.end } else { *body };
        parts[start..body].fill(LineRole { role: Role::Signature, owner });
        parts[body..span.end].fill(LineRole {
            role: if *kind == DefinitionKind::Holder { Role::Loose } else { Role::Body },
            owner,
        });
        let is_above = |&at: &usize| {
            parts[at].role == Role::Loose
                && (source::is_comment(lines[at]) || lines[at].trim_start().starts_with(['#', '@']))
        };
        let above = (0..start).rev().take_while(is_above).last().unwrap_or(start);
        let has_doc_string = body < span.end
            && lines[body].trim_start().trim_start_matches('r').starts_with("\"\"\"");
        if has_doc_string {
            let summary = (body..span.end).take(2).find(has_words).unwrap_or(body);
            parts[body..=summary].fill(LineRole { role: Role::Summary, owner });
        } else if let Some(summary) =
            (above..start).filter(|&at| source::is_comment(lines[at])).find(has_words)
        {
            parts[summary] = LineRole { role: Role::Summary, owner };
        }
    }
    parts
}

/// How well each definition's name matches the query, from 0 to 1.
fn name_matches(lines: &[&str], definitions: &[Definition], focus: &Focus) -> Vec<f32> {
    let name = |definition: &Definition| {
        let signature =
            lines[definition.lines.start..definition.body].iter().map(|line| line.trim());
        // In C, the type of the result may have a line to itself.
        let mut signature = signature.filter(|line| !line.starts_with('@'));
        let called = signature.clone().find(|line| line.contains(['(', '=']));
        let line = called.or_else(|| signature.next()).unwrap_or_default();
        // In Go, a method's receiver comes first; in Rust, a visibility may.
        let skipped =
            line.strip_prefix("func (").or_else(|| line.strip_prefix("pub(")).unwrap_or(line);
        skipped.split(['(', '=']).next().unwrap_or(skipped)
    };
    let Some(query) = &focus.query else {
        return vec![0.0; definitions.len()];
    };
    let scores = query.scores(definitions.iter().map(name));
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    // Squared, so that a longer name that holds the one asked for comes well after it.
    scores.iter().map(|score| (score / best).powi(2)).collect()
}
