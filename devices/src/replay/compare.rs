//! Whether a device's results are the recorded ones: integers exactly, and floats within a tolerance.

use crate::error::{Result, refuse};
use crate::kernel::Element;

/// Gives how many values differ within the tolerance, which is relative above 1 and absolute below.
pub fn compare(found: &[u8], expected: &[u8], element: Element) -> Result<usize> {
    if found == expected {
        return Ok(0);
    }
    let width = element.bytes().max(1) as usize;
    let pairs = found.chunks(width).zip(expected.chunks(width)).enumerate();
    let mut inexact = 0;
    for (position, (found, expected)) in pairs.filter(|(_, (found, expected))| found != expected) {
        let Some(((found, tolerance), (expected, _))) = float(found, element).zip(float(expected, element))
        else {
            refuse!("the bytes of element {position} are {found:02x?}, and not {expected:02x?}");
        };
        if !is_close(found, expected, tolerance) {
            refuse!("element {position} is {found}, and not {expected}");
        }
        inexact += 1;
    }
    Ok(inexact)
}

pub fn is_close(found: f64, expected: f64, tolerance: f64) -> bool {
    let is_near = expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs().max(1.0);
    is_near || found == expected || found.is_nan() && expected.is_nan()
}

/// The number, and the tolerance of its type.
fn float(bytes: &[u8], element: Element) -> Option<(f64, f64)> {
    Some(match element {
        Element::F16 => (half(u16::from_le_bytes(bytes.try_into().ok()?)), 1e-2),
        Element::F32 => (f32::from_le_bytes(bytes.try_into().ok()?).into(), 1e-4),
        Element::F64 => (f64::from_le_bytes(bytes.try_into().ok()?), 1e-10),
        Element::Bytes(_) => return None,
    })
}

fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
