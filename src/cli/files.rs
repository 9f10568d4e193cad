//! Reads inputs, and writes outputs whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::failure::{Failure, Outcome};

pub struct Input {
    /// As messages show it.
    pub name: String,
    pub bytes: Vec<u8>,
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read(path: &Path) -> Outcome<Input> {
    let (name, file) = match is_standard_stream(path) {
        true => ("<stdin>".to_owned(), io::stdin().as_fd().try_clone_to_owned().map(fs::File::from)),
        false => (path.display().to_string(), fs::File::open(path)),
    };
    let bytes = file
        .and_then(egret_ir::read_input)
        .map_err(|error| Failure::bad_input(format!("cannot read {name}: {error}")))?;
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Failure::bad_input(format!("{name} is UTF-16; save it as UTF-8")));
    }
    Ok(Input { name, bytes })
}

/// The file that `-o` names, unless that is standard output.
pub fn destination(option: Option<&Path>) -> Option<&Path> {
    option.filter(|path| !is_standard_stream(path))
}

pub fn write(path: Option<&Path>, bytes: &[u8]) -> Outcome<()> {
    match destination(path) {
        Some(path) => replace(path, bytes)
            .map_err(|error| Failure::bad_input(format!("cannot write {}: {error}", path.display()))),
        None => match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::bad_input(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        },
    }
}

pub fn create_folder(folder: &Path) -> Outcome<()> {
    fs::create_dir_all(folder)
        .map_err(|error| Failure::bad_input(format!("cannot create {}: {error}", folder.display())))
}

/// Writes beside the file and renames. A link is followed, and a device or a pipe is written to.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::metadata(folder)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}
