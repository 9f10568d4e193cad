//! Checks and measures a GPU with recorded programs, on a machine that has only its driver.

fn main() -> std::process::ExitCode {
    egret_devices::replay(std::env::args_os().skip(1))
}
