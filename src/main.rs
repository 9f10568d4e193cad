//! The `egret` command.

mod allocator;
mod out_of_memory;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    egret::main()
}
