//! Keeps the proofs of a user's rules between runs.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use egret_rules::{Proof, ProofTable, Rule};

/// A file of proofs that only grows, a line at a time. So any number of processes can add to it at
/// once, and one that is killed keeps what it has proved. Each line has a checksum, and one that is
/// damaged is passed over: losing a proof costs only time.
#[derive(Clone, Debug)]
pub struct ProofCache {
    folder: PathBuf,
}

impl ProofCache {
    /// The name has the version of the lines, so that other releases keep out of each other's way.
    const FILE: &str = "proofs-2.txt";

    /// The cache in `folder`.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The cache in `$XDG_CACHE_HOME/egret` or `~/.cache/egret`, if the user has a home.
    pub fn of_user() -> Option<Self> {
        let configured =
            std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let root = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        Some(Self::new(root.join("egret")))
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The proofs so far.
    pub fn read(&self) -> ProofTable {
        let bytes = std::fs::read(self.folder.join(Self::FILE)).unwrap_or_default();
        ProofTable::from_intact_lines(&String::from_utf8_lossy(&bytes))
    }

    /// Adds a proof.
    pub fn add(&self, rule: &Rule, proof: Proof) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = OpenOptions::new().create(true).append(true).open(self.folder.join(Self::FILE))?;
        // The break comes first, in case the last line was cut short.
        file.write_all(format!("\n{}", ProofTable::line(rule, proof)).as_bytes())
    }
}
