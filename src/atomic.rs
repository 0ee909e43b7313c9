//! Writing a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};

/// Replaces the file at `path` with `bytes`, creating its folder if need be. A reader sees the old content or the new,
/// never a part. A symbolic link is followed, permissions are kept, and a read-only file is refused.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|cause| Diagnostic::io("write", path, &cause))
}

/// Fails if [`write`] would refuse `path`, so that a caller with several files can stop before the first.
pub fn check(path: &Path) -> Result<()> {
    replaceable(path).map(drop).map_err(|cause| Diagnostic::io("write", path, &cause))
}

/// What is known of the file that is there, if there is one.
fn replaceable(path: &Path) -> io::Result<Option<std::fs::Metadata>> {
    match path.metadata() {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        old => Ok(old.ok()),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let old = replaceable(&target)?;
    std::fs::create_dir_all(folder)?;
    // Not `tempfile_in`, whose files only their owner may read.
    let mut fresh = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(old) = &old {
        fresh.as_file().set_permissions(old.permissions())?;
    }
    fresh.write_all(bytes)?;
    if old.is_some() {
        // A crash must not leave an empty file in place of what the user had.
        fresh.as_file().sync_all()?;
    }
    fresh.persist(&target)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn writes_through_a_link_and_keeps_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("new/real"), folder.path().join("link"));
        super::write(&real, b"old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        super::write(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn leaves_a_read_only_file_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(super::write(file.path(), b"new").is_err());
        assert_eq!(fs::read(&file).unwrap(), b"");
    }
}
