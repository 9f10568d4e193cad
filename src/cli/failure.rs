//! Why a command stops, and with which exit status.

use std::fmt::Display;
use std::process::ExitCode;

use egret_ir::{Diagnostic, Diagnostics};

pub const REFUTED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const UNKNOWN: u8 = 3;

pub type Outcome<T> = Result<T, Failure>;

pub struct Failure {
    pub status: u8,
    pub message: String,
}

impl Failure {
    pub fn bad_input(message: impl Display) -> Self {
        Self { status: BAD_INPUT, message: format!("error: {message}") }
    }

    pub fn report(self) -> ExitCode {
        egret_ir::tell_line!("{}", self.message);
        self.status.into()
    }
}

impl From<Diagnostics> for Failure {
    fn from(errors: Diagnostics) -> Self {
        Self { status: BAD_INPUT, message: errors.to_string() }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Diagnostics::from(error).into()
    }
}
