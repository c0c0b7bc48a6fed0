//! Divides Markdown, or plain text read as Markdown, into blocks that cover all of it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::signals::shape::is_wordy;
use crate::text::Slice;

/// The parser's tree can take twenty times its text, so it is given this many bytes at a time.
const WINDOW: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum BlockKind {
    Heading(usize),
    /// A paragraph or a list item.
    Text,
    /// A code block, of which a part would mislead.
    Whole,
    Table,
}

pub struct Block {
    pub kind: BlockKind,
    /// From the start of its first line to the start of the next block.
    pub span: Range<usize>,
}

/// A block of fewer bytes than `shortest` takes in the next.
pub fn of(text: &str, shortest: usize) -> Vec<Block> {
    let (mut blocks, mut start) = (Vec::<Block>::new(), 0);
    while start < text.len() {
        let rest = text.span(start..);
        let reach = rest.floor_char_boundary(WINDOW);
        let length = rest.span(reach..).find('\n').map_or(rest.len(), |end| reach + end + 1);
        let mut found = parse(rest.span(..length));
        // The last block may go on past the window, so the next window starts with it.
        found.pop_if(|last| length < rest.len() && last.span.start > length / 2);
        let offset = start;
        for Block { kind, span } in found {
            start = offset + span.end;
            match blocks.last_mut() {
                Some(last) if last.span.len() < shortest => {
                    (last.kind, last.span.end) = (BlockKind::Text, start);
                }
                _ => blocks.push(Block { kind, span: offset + span.start..start }),
            }
        }
    }
    blocks
}

fn parse(text: &str) -> Vec<Block> {
    let mut blocks = vec![Block { kind: BlockKind::Text, span: 0..text.len() }];
    let (mut searched, mut line_start) = (0, 0);
    let mut open = |at: usize, kind: BlockKind| {
        let fresh = text.as_bytes().get(searched..at).unwrap_or_default();
        line_start = memchr::memrchr(b'\n', fresh).map_or(line_start, |end| searched + end + 1);
        searched = searched.max(at);
        match blocks.last_mut() {
            Some(last) if last.span.start == line_start => last.kind = kind,
            last => {
                last.into_iter().for_each(|last| last.span.end = line_start);
                blocks.push(Block { kind, span: line_start..text.len() });
            }
        }
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        let Event::Start(tag) = event else { continue };
        let lines = text.span(span.clone()).split_inclusive('\n');
        match tag {
            // A rule under a paragraph makes all of it a heading, which no writer means.
            Tag::Heading { .. } if lines.clone().nth(2).is_some() => {
                open(span.start, BlockKind::Text)
            }
            Tag::Heading { level, .. } => open(span.start, BlockKind::Heading(level as usize)),
            Tag::Paragraph | Tag::Item | Tag::HtmlBlock => open(span.start, BlockKind::Text),
            // Plain text indents its paragraphs without meaning them as code.
            Tag::CodeBlock(CodeBlockKind::Indented)
                if lines.clone().filter(|line| is_wordy(line)).map(str::len).sum::<usize>() * 2
                    > span.len() =>
            {
                let (mut at, mut after_blank) = (span.start, true);
                for line in lines {
                    let is_blank = line.trim().is_empty();
                    if after_blank && !is_blank {
                        open(at, BlockKind::Text);
                    }
                    (at, after_blank) = (at + line.len(), is_blank);
                }
            }
            Tag::CodeBlock(_) | Tag::MetadataBlock(_) => open(span.start, BlockKind::Whole),
            Tag::Table(_) => open(span.start, BlockKind::Table),
            _ => {}
        }
    }
    blocks
}
