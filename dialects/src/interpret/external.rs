//! Functions without a body: the helpers of MLIR's runner, and the parts of C's library that programs need.

use std::io::Write;
use std::rc::Rc;

use egret_ir::{FloatFormat, Type};

use super::layout::Layout;
use super::machine::Machine;
use super::memory::Storage;
use super::scalar::strictly;
use super::value::{Value, View};
use super::{Ran, ensure, libm, stopped, undefined};
use crate::runner::{ELEMENTS, PUNCTUATION, float_text, flops_text, now, snprintf};

/// The most bytes that one conversion of `printf` may write.
const MAX_FIELD: usize = 4096;

fn word(value: &Value) -> Ran<u64> {
    Ok(value.bits()? as u64)
}

impl Machine<'_> {
    pub fn external(&mut self, name: &str, arguments: &[Value]) -> Ran<Vec<Value>> {
        let bare = name.strip_prefix("_mlir_ciface_").unwrap_or(name);
        if let Some((_, element)) = ELEMENTS.iter().find(|it| bare.strip_prefix("printMemref") == Some(it.0))
        {
            return self.print_memref(element, arguments).map(|()| Vec::new());
        }
        let float = |format, value: &Value| value.bits().map(|bits| float_text(format, bits));
        let text = match (name, arguments) {
            ("printI64", [value]) => (word(value)? as i64).to_string(),
            ("printU64", [value]) => word(value)?.to_string(),
            ("printF16", [value]) => float(FloatFormat::F16, value)?,
            ("printBF16", [value]) => float(FloatFormat::BF16, value)?,
            ("printF32", [value]) => float(FloatFormat::F32, value)?,
            ("printF64", [value]) => float(FloatFormat::F64, value)?,
            _ => match PUNCTUATION.iter().find(|it| it.0 == name) {
                Some((_, text)) => (*text).to_owned(),
                None => return self.library_function(name, arguments).map(Vec::from_iter),
            },
        };
        self.print(text).map(|()| Vec::new())
    }

    fn library_function(&mut self, name: &str, arguments: &[Value]) -> Ran<Option<Value>> {
        let size = |value: &Value| Ok(word(value)?.min(i64::MAX as u64) as i64);
        match (name, arguments) {
            ("malloc", [bytes]) | ("aligned_alloc", [_, bytes]) => {
                return Ok(Some(Value::of_bits(self.memory.allocate(size(bytes)?, Storage::Heap)?)));
            }
            ("calloc", [count, each]) => {
                let bytes = size(count)?.saturating_mul(size(each)?);
                let address = self.memory.allocate(bytes, Storage::Heap)?;
                self.memory.writable(address, bytes as usize)?.fill(Some(0));
                return Ok(Some(Value::of_bits(address)));
            }
            ("realloc", [old, bytes]) => {
                let (old, new) = (word(old)?, self.memory.allocate(size(bytes)?, Storage::Heap)?);
                if old != 0 {
                    self.memory.copy(old, new, self.memory.size(old)?.min(size(bytes)?) as usize)?;
                    self.memory.free(old)?;
                }
                return Ok(Some(Value::of_bits(new)));
            }
            ("free", [pointer]) if word(pointer)? == 0 => {}
            ("free", [pointer]) => self.memory.free(word(pointer)?)?,
            ("memcpy" | "memmove", [target, source, bytes]) => {
                let (from, to, length) = (word(source)?, word(target)?, word(bytes)?);
                ensure(
                    name == "memmove" || from == to || from.abs_diff(to) >= length,
                    "copies between bytes that overlap",
                )?;
                self.memory.copy(from, to, length as usize)?;
                return Ok(Some(target.clone()));
            }
            ("memset", [target, byte, bytes]) => {
                if word(bytes)? > 0 {
                    self.memory
                        .writable(word(target)?, word(bytes)? as usize)?
                        .fill(word(byte).ok().map(|it| it as u8));
                }
                return Ok(Some(target.clone()));
            }
            ("memrefCopy", [bytes, source, target]) => {
                let element = Rc::new(Layout::Array(size(bytes)?, Layout::Scalar(8).into()));
                let source = self.unranked_at(source, &element)?;
                self.memory.assign(&mut self.unranked_at(target, &element)?, &source)?;
            }
            ("rtclock", []) => return Ok(Some(Value::of_bits(now().as_secs_f64().to_bits()))),
            ("nanoTime" | "_mlir_ciface_nanoTime", []) => {
                return Ok(Some(Value::index(now().as_nanos() as i64)));
            }
            ("printFlops", [flops]) => complain(flops_text(f64::from_bits(word(flops)?)).as_bytes()),
            ("printString", [text]) => self.print(self.string(text)?)?,
            ("puts", [text]) => return self.counted([self.string(text)?, vec![b'\n']].concat()),
            ("putchar", [byte]) => return self.print([word(byte)? as u8]).map(|()| Some(byte.clone())),
            ("printf", [format, rest @ ..]) => {
                return self.counted(self.formatted(&self.string(format)?, rest)?);
            }
            ("write", [stream, start, length]) if matches!(word(stream)?, 1 | 2) => {
                let bytes = self.memory.read(word(start)?, word(length)? as usize)?;
                let bytes: Option<Vec<u8>> = bytes.iter().copied().collect();
                let bytes = bytes.ok_or_else(|| undefined("writes uninitialised memory"))?;
                if word(stream)? == 1 {
                    self.print(bytes)?
                } else {
                    complain(&bytes)
                }
                return Ok(Some(length.clone()));
            }
            ("abort", []) => return Err(stopped("aborts the program")),
            _ => return math_function(name, arguments).map(Some),
        }
        Ok(None)
    }

    /// Prints `text`, and gives its length.
    fn counted(&mut self, text: Vec<u8>) -> Ran<Option<Value>> {
        self.print(&text).map(|()| Some(Value::index(text.len() as i64)))
    }

    /// The bytes at `pointer`, up to a zero.
    fn string(&self, pointer: &Value) -> Ran<Vec<u8>> {
        let (start, mut text) = (word(pointer)?, Vec::new());
        loop {
            match self.memory.load(start.wrapping_add(text.len() as u64), &Layout::Scalar(8))?.bits()? {
                0 => return Ok(text),
                byte => text.push(byte as u8),
            }
        }
    }

    /// What `printf` writes.
    pub fn formatted(&self, format: &[u8], arguments: &[Value]) -> Ran<Vec<u8>> {
        let (mut text, mut rest, mut arguments) = (Vec::new(), format, arguments.iter());
        let refusal = || {
            stopped(format!(
                "has the format {:?}, which cannot be interpreted",
                String::from_utf8_lossy(format)
            ))
        };
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            text.extend(&rest[..start]);
            rest = &rest[start + 1..];
            let mut take =
                |allowed: &[u8]| rest.split_off(..rest.iter().take_while(|it| allowed.contains(it)).count());
            let (layout, length) =
                (take(b"+-# .0123456789").unwrap_or_default(), take(b"hljzt").unwrap_or_default());
            let kind = *rest.split_off_first().ok_or_else(refusal)?;
            if kind == b'%' {
                text.push(kind);
                continue;
            }
            let argument = arguments.next().ok_or_else(|| undefined("passes too few values to print"))?;
            let is_long = length.first().is_some_and(|&letter| letter != b'h');
            let is_integer = b"diouxX".contains(&kind);
            let length: &[u8] = if !is_integer {
                b""
            } else if is_long {
                b"ll"
            } else {
                &length[..length.len().min(2)]
            };
            let conversion =
                [&b"%"[..], layout, if length == b"hl" { &[] } else { length }, &[kind, 0]].concat();
            let mut field = vec![0u8; MAX_FIELD];
            let (buffer, conversion) = (field.as_mut_ptr().cast(), conversion.as_ptr().cast());
            // SAFETY: the conversion is one that takes just the type it is given, and the buffer bounds it.
            let written = unsafe {
                match kind {
                    b's' if layout.is_empty() => {
                        text.extend(self.string(argument)?);
                        0
                    }
                    b's' => snprintf(
                        buffer,
                        MAX_FIELD,
                        conversion,
                        [self.string(argument)?, vec![0]].concat().as_ptr(),
                    ),
                    _ if is_integer && is_long => snprintf(buffer, MAX_FIELD, conversion, word(argument)?),
                    _ if is_integer || kind == b'c' => {
                        snprintf(buffer, MAX_FIELD, conversion, word(argument)? as u32)
                    }
                    _ if b"aAeEfFgG".contains(&kind) => {
                        snprintf(buffer, MAX_FIELD, conversion, f64::from_bits(word(argument)?))
                    }
                    _ => -1,
                }
            };
            text.extend(
                &field[..usize::try_from(written).ok().filter(|&it| it < MAX_FIELD).ok_or_else(refusal)?],
            );
        }
        Ok([&text, rest].concat())
    }

    /// The memref comes as itself, as a rank and a descriptor, or as a pointer to those.
    fn print_memref(&mut self, element: &Type, arguments: &[Value]) -> Ran {
        let element_layout = self.layout(element)?;
        let memref = match arguments {
            [memref @ Value::MemRef(_)] => memref.clone(),
            [tensor @ Value::Array(_)] => {
                self.duplicate(&Type::memref([], element.clone(), None, None), tensor, Storage::Stack)?
            }
            [pointer] => self.unranked_at(pointer, &element_layout)?,
            [rank, descriptor] => self.unranked(rank.lane()?, descriptor.lane()?, &element_layout)?,
            _ => return Err(undefined("passes something else than a memref")),
        };
        let view = View { element: element_layout, ..View::clone(memref.view()?) };
        self.print(
            view.placement.text(element, |at| self.memory.load(view.address(at)?, &view.element)?.bits())?,
        )
    }
}

fn complain(text: &[u8]) {
    drop(std::io::stderr().write_all(text));
}

fn math_function(name: &str, arguments: &[Value]) -> Ran<Value> {
    let known = |name, format| libm::call(name, format, &vec![0; arguments.len()]).map(|_| (name, format));
    let function = known(name, FloatFormat::F64).or_else(|| known(name.strip_suffix('f')?, FloatFormat::F32));
    let missing =
        || stopped(format!("calls `@{name}`, which has no body and is not built into the interpreter"));
    let (name, format) = function.ok_or_else(missing)?;
    strictly(arguments, |bits| libm::call(name, format, bits).ok_or_else(missing))
}
