//! `egret devices`, and the option `--device`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Args;
use egret_devices::{Api, Choice};

use super::failure::Outcome;
use super::files;

#[derive(Args)]
pub struct DevicesArgs {
    /// Do what egret-gpu-check does with these arguments
    #[arg(long, hide = true, num_args = 1..)]
    replay: Option<Vec<OsString>>,
}

#[derive(Clone, Copy)]
pub enum DeviceName {
    Cpu,
    Interpreter,
    Gpu(Choice),
}

impl DeviceName {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text {
            "cpu" => Ok(Self::Cpu),
            "interpreter" => Ok(Self::Interpreter),
            _ => text.parse().map(Self::Gpu).map_err(|_| {
                "expected cpu, interpreter, vulkan, cuda, or one that `egret devices` lists, such as cuda:1"
            }),
        }
    }
}

pub fn devices(args: &DevicesArgs) -> Outcome<ExitCode> {
    if let Some(arguments) = &args.replay {
        return Ok(egret_devices::replay(arguments.clone()));
    }
    let mut rows = vec![
        ("cpu".to_owned(), format!("this machine: {}, through the JIT", std::env::consts::ARCH)),
        ("interpreter".to_owned(), "runs MLIR as it is written".to_owned()),
    ];
    for api in [Api::Vulkan, Api::Cuda] {
        match api.devices() {
            Ok(devices) => rows.extend(
                devices.iter().zip(0..).map(|(it, number)| (format!("{api}:{number}"), it.to_string())),
            ),
            Err(error) => rows.push((api.to_string(), format!("({error})"))),
        }
    }
    let text: String = rows.iter().map(|(name, text)| format!("{name:<13}{text}\n")).collect();
    files::write(None, text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
