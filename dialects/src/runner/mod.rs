//! What compiled and interpreted programs share: the text of MLIR's runner helpers, and their arguments.

mod buffers;
mod returned;
mod words;

use std::ffi::{CStr, c_char, c_int};
use std::time::{SystemTime, UNIX_EPOCH};

pub use buffers::bind_arguments;
use egret_ir::{FloatFormat, Signedness, Type};
use egret_rules::signed;
pub use returned::Returned;
pub use words::{parse_float, parse_integer};

unsafe extern "C" {
    pub(crate) fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

/// The helpers that print a fixed text, with that text.
pub const PUNCTUATION: [(&str, &str); 4] =
    [("printOpen", "( "), ("printClose", " )"), ("printComma", ", "), ("printNewline", "\n")];

/// The suffixes of `printMemref`, with the types that they print elements as.
pub static ELEMENTS: [(&str, Type); 9] = [
    ("I8", Type::integer(8)),
    ("I16", Type::integer(16)),
    ("I32", Type::integer(32)),
    ("I64", Type::integer(64)),
    ("Ind", Type::Integer(64, Signedness::Unsigned)),
    ("F16", Type::Float(FloatFormat::F16)),
    ("BF16", Type::Float(FloatFormat::BF16)),
    ("F32", Type::Float(FloatFormat::F32)),
    ("F64", Type::Float(FloatFormat::F64)),
];

/// A float as C's `%g` writes it.
pub fn float_text(format: FloatFormat, bits: u128) -> String {
    let mut buffer = [0u8; 32];
    let value = format.decode(bits).unwrap_or(f64::NAN);
    // SAFETY: the format takes one double, and no more is written than the buffer holds.
    unsafe { snprintf(buffer.as_mut_ptr().cast(), buffer.len(), c"%g".as_ptr(), value) };
    CStr::from_bytes_until_nul(&buffer).map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
}

/// What `printFlops` writes to standard error.
pub fn flops_text(flops: f64) -> String {
    format!("{:.6} GFLOPS\n", flops / 1e9)
}

/// The time that `rtclock` and `nanoTime` give.
pub fn now() -> std::time::Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// All indices into a shape, in row-major order.
pub fn positions(sizes: &[i64]) -> impl Iterator<Item = Vec<i64>> + '_ {
    let first = sizes.iter().all(|&size| size > 0).then(|| vec![0; sizes.len()]);
    std::iter::successors(first, move |position| {
        let axis = position.iter().zip(sizes).rposition(|(&index, &size)| index + 1 < size)?;
        let mut next = position.clone();
        next[axis] += 1;
        next[axis + 1..].fill(0);
        Some(next)
    })
}

/// Where the elements of a memref lie.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The aligned address.
    pub base: u64,
    /// How many elements lie between that and the first.
    pub offset: i64,
    /// The size along each axis.
    pub sizes: Vec<i64>,
    /// How many elements lie between neighbours along each axis.
    pub strides: Vec<i64>,
}

impl Placement {
    /// From the words of a descriptor, of which the first is the allocated address.
    pub fn of_descriptor(words: &[i64]) -> Self {
        let (sizes, strides) = words[3..].split_at((words.len() - 3) / 2);
        Self { base: words[1] as u64, offset: words[2], sizes: sizes.to_vec(), strides: strides.to_vec() }
    }

    /// How many elements lie between the base and the one at `indices`.
    pub fn distance(&self, indices: &[i64]) -> i64 {
        let terms = indices.iter().zip(&self.strides).map(|(index, &stride)| index.saturating_mul(stride));
        terms.fold(self.offset, i64::saturating_add)
    }

    /// What `printMemref` writes. `read` gives the bits of the element at some indices.
    pub fn text<E>(
        &self,
        element: &Type,
        mut read: impl FnMut(&[i64]) -> Result<u128, E>,
    ) -> Result<Vec<u8>, E> {
        let Self { base, offset, sizes, strides } = self;
        let (rank, depth) = (sizes.len(), sizes.len().max(1));
        let base = if *base == 0 { "0".into() } else { format!("{base:#x}") };
        let mut text = format!(
            "Unranked Memref base@ = {base} rank = {rank} offset = {offset} sizes = {sizes:?} \
             strides = {strides:?} data = \n{}",
            "[".repeat(depth)
        )
        .into_bytes();
        for position in positions(sizes) {
            if let Some(axis) = position.iter().rposition(|&index| index > 0) {
                let inner = rank - 1 - axis;
                let parts = [("]", inner), (", ", 1), ("\n", inner.min(1)), (" ", axis + 1), ("[", inner)];
                parts.iter().for_each(|(part, count)| text.extend(part.repeat(*count).bytes()));
            }
            let bits = read(&position)?;
            match *element {
                Type::Float(format) => text.extend(float_text(format, bits).bytes()),
                // MLIR streams an `int8_t`, which is a character.
                Type::Integer(8, _) => text.push(bits as u8),
                Type::Integer(width, Signedness::Signless) => {
                    text.extend(signed(bits, width).to_string().bytes());
                }
                _ => text.extend(bits.to_string().bytes()),
            }
        }
        text.extend("]".repeat(depth).bytes().chain(*b"\n"));
        Ok(text)
    }
}
