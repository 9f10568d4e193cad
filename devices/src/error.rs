//! What goes wrong with a device, in words for the user.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a device cannot do what was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with this message.
macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::Error::new(format!($($message)+))) };
}
pub(crate) use refuse;

/// A number of bytes, in the unit that suits it.
pub(crate) fn amount(bytes: u64) -> String {
    match [("GiB", 30), ("MiB", 20), ("KiB", 10)].into_iter().find(|&(_, shift)| bytes >> shift > 0) {
        Some((unit, shift)) if bytes.trailing_zeros() >= shift => format!("{} {unit}", bytes >> shift),
        Some((unit, shift)) => format!("{:.2} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} bytes"),
    }
}
