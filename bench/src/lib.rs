//! Inputs for Egret's benchmarks and random tests, stock egg and egglog set up as peers, and LLVM's models of machines.

mod chain;
mod egglog;
mod generate;
mod heads;
mod machine;
mod stock_egg;

pub use chain::MatmulChain;
pub use egglog::Egglog;
pub use generate::{Recipe, llvm_module, mlir_module};
pub use machine::{Machine, Simulation};
pub use stock_egg::{StockGraph, StockRules};
