//! The content encodings that we can read.

use std::io::{Read, Write};

use anyhow::{Result, bail};
use hyper::HeaderMap;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderValue};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Identity,
    Gzip,
    Deflate,
    Zstd,
}

impl Encoding {
    /// How a message's body is encoded.
    pub fn of(headers: &HeaderMap) -> Result<Self> {
        let name = headers.get(CONTENT_ENCODING).map_or(Ok("identity"), HeaderValue::to_str);
        match Self::named(name.unwrap_or_default()) {
            Some(encoding) => Ok(encoding),
            None => bail!("its content encoding is not gzip, deflate or zstd"),
        }
    }

    fn named(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().as_str() {
            "identity" => Some(Self::Identity),
            "gzip" | "x-gzip" => Some(Self::Gzip),
            "deflate" => Some(Self::Deflate),
            "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn reader<'a>(self, encoded: &'a [u8]) -> Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Identity => Box::new(encoded),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(encoded)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(encoded)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(encoded)?),
        })
    }

    /// A writer that takes encoded bytes, and gives `decoded` what they hold.
    pub fn writer(self, decoded: impl Write + Send + 'static) -> Result<Box<dyn Write + Send>> {
        Ok(match self {
            Self::Identity => Box::new(decoded),
            Self::Gzip => Box::new(flate2::write::MultiGzDecoder::new(decoded)),
            Self::Deflate => Box::new(flate2::write::ZlibDecoder::new(decoded)),
            Self::Zstd => Box::new(zstd::stream::write::Decoder::new(decoded)?),
        })
    }
}

/// Takes the encodings that we cannot read off the list of those that a client accepts, as a
/// reply's usage could not be read in them.
pub fn accept_only_known(headers: &mut HeaderMap) {
    let Some(Ok(list)) = headers.get(ACCEPT_ENCODING).map(HeaderValue::to_str) else { return };
    let is_known = |entry: &&str| entry.split(';').next().and_then(Encoding::named).is_some();
    let known = list.split(',').filter(is_known).collect::<Vec<_>>().join(",");
    let known = if known.is_empty() { "identity" } else { known.trim() };
    if let Ok(known) = HeaderValue::from_str(known) {
        headers.insert(ACCEPT_ENCODING, known);
    }
}
