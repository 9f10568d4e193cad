//! Reads a whole input, unless it is too large or has no end.

use std::fs::File;
use std::io::{Error, Read, Result};

/// Places in a text are offsets of 32 bits.
const MAX_FILE_GIB: u64 = 4;

/// A pipe or a device does not tell its size, so this much is read before it is refused.
const MAX_STREAM_GIB: u64 = 1;

/// The bytes of a file, a pipe or a device.
pub fn read_input(file: File) -> Result<Vec<u8>> {
    let size = Some(file.metadata()?).filter(|it| it.is_file()).map(|it| it.len());
    let (limit, kind) =
        if size.is_some() { (MAX_FILE_GIB, "a file") } else { (MAX_STREAM_GIB, "a pipe or a device") };
    let too_large = || Error::other(format!("it is past the limit of {limit} GiB for {kind}"));
    if size >= Some(limit << 30) {
        return Err(too_large());
    }
    let (mut rest, mut bytes) = (file.take(limit << 30), Vec::new());
    rest.by_ref().take(4).read_to_end(&mut bytes)?;
    if bytes == [0; 4] {
        return Err(Error::other("it starts with zero bytes, as no text and no bitcode does"));
    }
    bytes.try_reserve(size.unwrap_or(0) as usize)?;
    rest.read_to_end(&mut bytes)?;
    if rest.limit() == 0 { Err(too_large()) } else { Ok(bytes) }
}
