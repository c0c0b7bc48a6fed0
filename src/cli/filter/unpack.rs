//! `--decompress`: reads gzip and zstd as a stream, and anything else as it is.

use std::io::{self, Read};
use std::path::Path;

const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// What follows the first byte of a frame that zstd skips. `pzstd` starts with one.
const ZSTD_SKIPPED: &[u8] = &[0x2a, 0x4d, 0x18];

/// The content of an archive. Damage ends it, so that what came before is still printed.
pub struct Unpacked<'a> {
    content: Box<dyn Read + 'a>,
    pub damage: Option<io::Error>,
}

impl<'a> Unpacked<'a> {
    pub fn new(input: &'a mut dyn Read) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.take(ZSTD.len() as u64).read_to_end(&mut magic)?;
        let is_gzip = magic.starts_with(GZIP);
        let is_zstd =
            magic == ZSTD || matches!(&magic[..], [0x50..=0x5f, rest @ ..] if rest == ZSTD_SKIPPED);
        let input = io::Cursor::new(magic).chain(input);
        let content: Box<dyn Read> = if is_gzip {
            Box::new(flate2::read::MultiGzDecoder::new(input))
        } else if is_zstd {
            Box::new(zstd::Decoder::new(input)?)
        } else {
            Box::new(input)
        };
        Ok(Self { content, damage: None })
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.damage.is_some() {
            return Ok(0);
        }
        self.content.read(buffer).or_else(|error| {
            self.damage = Some(error);
            Ok(0)
        })
    }
}

/// Whether a file's name says that it is an archive that we can read.
pub fn is_named_as_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["gz", "zst", "zstd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
