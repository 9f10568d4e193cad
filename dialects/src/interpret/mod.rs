//! A reference interpreter for every rung of the ladder. It shares no code with the lowerings, so that
//! each checks the other.
//!
//! Values are immutable. Poison is tracked for each lane and each byte of memory, and whatever a compiled
//! program may get away with is a [`Fault`] here. Start reading at [`Machine::step`].

mod affine;
mod buffers;
mod casts;
mod control;
mod entry;
mod external;
mod gpu;
mod intrinsics;
mod layout;
mod libm;
mod linalg;
mod llvm;
mod machine;
mod math;
mod memory;
mod scalar;
mod structured;
mod tensor;
mod value;
mod views;

use std::io::Write;

use egret_ir::{Diagnostic, Module, Op, OpId};
use egret_rules::Library;
pub(crate) use machine::Machine;
pub(crate) use memory::reinterpreted;
pub(crate) use value::{Array, Lane, Value, View, check_bounds, row_major};

use crate::runner::Returned;

/// The interface by which an op tells the interpreter what it does: it gives the op's results.
pub(crate) struct Behaviour(pub for<'m> fn(&mut Machine<'m>, Op<'m>) -> Ran<Vec<Value>>);

/// Calls and regions nest on the host's stack.
const MAX_DEPTH: usize = 20_000;
const STACK_SIZE: usize = 512 << 20;

/// What an interpreted function left behind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interpreted {
    /// Its results, as `egret run` shows them.
    pub results: Vec<Returned>,
    /// A complaint at each op whose allocations on the heap were not all freed.
    pub leaks: Vec<Diagnostic>,
}

/// Interprets the function `entry` of a valid module. What the program prints goes to `output`.
///
/// Each argument is parsed by the type of its parameter. Ops on numbers mean what `library` defines, which
/// is [`definitions`](crate::definitions) or more. Undefined behaviour is an error at its op. A program that
/// does not end keeps the caller waiting.
pub fn interpret(
    module: &Module,
    library: &Library,
    entry: &str,
    arguments: &[impl AsRef<str>],
    output: &mut (dyn Write + Send),
) -> Result<Interpreted, Diagnostic> {
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    std::thread::scope(|scope| {
        let run = move || Machine::new(module, library, output)?.enter(entry, &arguments);
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run);
        let thread = thread.map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Why a program stops. The message follows the name of the op, as in "divides by zero".
#[derive(Clone)]
pub(crate) struct Fault {
    message: String,
    is_undefined: bool,
    /// The innermost op that was running.
    op: Option<OpId>,
    /// The op that freed the memory in question, or that races for it.
    cause: Option<OpId>,
}

pub(crate) type Ran<T = ()> = Result<T, Fault>;

/// The program is at fault.
pub(crate) fn undefined(message: impl Into<String>) -> Fault {
    Fault { message: message.into(), is_undefined: true, op: None, cause: None }
}

/// The program may be right, but cannot go on.
pub(crate) fn stopped(message: impl Into<String>) -> Fault {
    Fault { message: message.into(), is_undefined: false, op: None, cause: None }
}

pub(crate) fn unsupported() -> Fault {
    stopped("cannot be interpreted")
}

/// Undefined behaviour, unless `holds`.
pub(crate) fn ensure(holds: bool, message: &str) -> Ran {
    if holds { Ok(()) } else { Err(undefined(message)) }
}

impl Fault {
    pub fn at(self, op: OpId) -> Self {
        Self { op: self.op.or(Some(op)), ..self }
    }

    fn diagnostic(self, module: &Module, otherwise: OpId) -> Diagnostic {
        let op = module.op(self.op.unwrap_or(otherwise));
        let kind = if self.is_undefined { "undefined behaviour: " } else { "" };
        let place = self.cause.and_then(|op| module.op(op).error("").line_and_column());
        let cause = place.map(|(line, _)| format!(", on line {line}")).unwrap_or_default();
        op.error(format!("{kind}`{}` {}{cause}", op.name(), self.message))
    }
}
