//! The names of entries, which change whenever anything that went into them does.

use std::hash::{Hash, Hasher};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

/// The name of the entry that depends on just `content`: a hash of 128 bits.
pub fn key(content: impl Hash) -> String {
    struct Digest(Xxh3Default);
    impl Hasher for Digest {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }

        fn finish(&self) -> u64 {
            self.0.digest()
        }
    }

    let mut digest = Digest(Xxh3Default::new());
    content.hash(&mut digest);
    format!("{:032x}", digest.0.digest128())
}

/// A key that changes whenever the file is replaced or written, found without reading it.
pub fn stamp(path: &Path) -> String {
    key(path.metadata().ok().map(|file| (file.len(), file.modified().ok())))
}
