//! Keeps the proofs of a user's rules between runs.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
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

    /// Only so much of the file's end is read: some 150,000 proofs.
    const MAX_READ: u64 = 16 << 20;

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
        ProofTable::from_intact_lines(&String::from_utf8_lossy(&self.newest().unwrap_or_default()))
    }

    fn newest(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.open(OpenOptions::new().read(true))?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(Self::MAX_READ)))?;
        file.take(Self::MAX_READ).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Opening a pipe would wait for ever.
    fn open(&self, options: &OpenOptions) -> io::Result<File> {
        let path = self.folder.join(Self::FILE);
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(io::Error::other(format!("{} is not a file", path.display())));
        }
        options.open(path)
    }

    /// Adds a proof.
    pub fn add(&self, rule: &Rule, proof: Proof) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = self.open(OpenOptions::new().create(true).append(true))?;
        // The break comes first, in case the last line was cut short.
        file.write_all(format!("\n{}", ProofTable::line(rule, proof)).as_bytes())
    }
}
