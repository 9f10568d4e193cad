//! The host's side of a program with kernels.
//!
//! Each `gpu` op becomes some calls of [`PUSH`], which hand over its operands as words, and one of [`CALL`], with
//! the number of its *site*. The site holds all that is known of the op beforehand, and its place for errors.
//!
//! A buffer on the device is an ordinary memref on the host, whose addresses are reserved but cannot be
//! touched. So views of it need no lowering of their own, and an address alone says on which side it lies.

mod addresses;
mod faults;
mod lower;
mod session;
mod transfer;
mod types;

use std::cell::RefCell;
use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

use egret_ir::{Diagnostic, Module, Op};

use self::session::Session;
use crate::device::Device;
use crate::kernel::{Code, Element, Kernel};

const PUSH: &str = "egret_gpu_push";
const CALL: &str = "egret_gpu_call";

/// The kernels of a module, and what its host functions ask of a device.
pub struct Host {
    kernels: Vec<(Kernel, Place)>,
    sites: Vec<(Request, Place)>,
}

/// A *view* is a memref's address, offset, sizes and strides.
#[derive(Clone, Copy)]
enum Request {
    /// Takes the sizes, and gives the address.
    Allocate {
        element: Element,
        is_shared: bool,
    },
    /// Takes the address.
    Free,
    /// Takes the target's view and the source's.
    Copy(Element),
    /// Takes the value and a view.
    Fill(Element),
    /// Takes the grid, the block, the bytes of dynamic workgroup memory, and the arguments. A buffer is a view.
    Launch {
        kernel: usize,
    },
    Wait,
}

/// Where an op stood. The module is gone by the time that it fails.
struct Place(Diagnostic);

impl Place {
    const GAP: &str = "{}";

    fn of(op: Op) -> Self {
        Self(op.error(Self::GAP))
    }

    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        let text = self.0.to_string().replacen(Self::GAP, &message.to_string(), 1);
        Diagnostic::new(text.strip_prefix("error: ").unwrap_or(&text))
    }
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);

thread_local! {
    static WORDS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

fn session() -> MutexGuard<'static, Option<Session>> {
    SESSION.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    /// Replaces the `gpu` ops of the host functions of a valid module by calls, and removes its `gpu.module`s.
    ///
    /// Kernels must be outlined, and take scalars and flat buffers. `compile` gets each `gpu.func` that is launched.
    pub fn lower<E: From<Diagnostic>>(
        module: &mut Module,
        compile: impl FnMut(Op) -> Result<Code, E>,
    ) -> Result<Self, E> {
        lower::lower(module, compile)
    }

    /// The functions that a lowered module calls, by name.
    pub fn symbols() -> [(&'static str, *const ()); 2] {
        [(PUSH, push as *const ()), (CALL, call as *const ())]
    }

    /// Loads the kernels, answers the calls that `run` makes, and waits for the device. One run goes at a time.
    ///
    /// Compiled code cannot be left halfway, so an error within `run` is printed, and ends the process with
    /// the status 2. So does the host's touching a buffer of the device.
    pub fn serve<T>(self, mut device: Device, run: impl FnOnce() -> T) -> Result<(T, Device), Diagnostic> {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let whole = |error: crate::Error| Diagnostic::new(error.to_string());
        let first_kernel = device.start_afresh().map_err(whole)?;
        for (kernel, place) in self.kernels {
            device.load(kernel).map_err(|error| place.error(error))?;
        }
        *session() = Some(Session::new(device, self.sites, first_kernel));
        faults::watching(|| {
            let (result, mut session) = (run(), session());
            let mut device = session.take().expect("the session was set above").into_device();
            device.wait().map(|()| (result, device)).map_err(whole)
        })
    }
}

extern "C" fn push(word: i64) {
    WORDS.with_borrow_mut(|words| words.push(word));
}

extern "C" fn call(site: i64) -> i64 {
    let (words, mut session) = (WORDS.take(), session());
    let Some(session) = session.as_mut() else { stop(&Diagnostic::new("a `gpu` op runs without a device")) };
    match std::panic::catch_unwind(AssertUnwindSafe(|| session.answer(site as usize, &words))) {
        Ok(Ok(word)) => word,
        Ok(Err(error)) => stop(&error),
        Err(_) => stop(&Diagnostic::new("the GPU's runtime has failed, which is a fault in Egret")),
    }
}

/// Skips the exit handlers, since those of drivers may wait for work that never ends.
fn stop(error: &Diagnostic) -> ! {
    // SAFETY: with null, all streams are flushed, so that the program's output comes before the message.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    drop(writeln!(std::io::stderr(), "{error}"));
    // SAFETY: it has no conditions.
    unsafe { libc::_exit(2) }
}
