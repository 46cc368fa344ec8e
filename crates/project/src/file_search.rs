//! Searches a file that may be too large to hold in memory.

use std::io::{self, Read};

const BYTES_READ_AT_ONCE: u64 = 1 << 18;

/// Whether `has_match` holds for some part of the file. The parts overlap by the `longest_match`, in
/// bytes, and reading ends at the first match.
pub fn search_file(
    mut file: impl Read,
    longest_match: usize,
    has_match: impl Fn(&[u8]) -> bool,
) -> io::Result<bool> {
    let mut part = Vec::new();
    while file.by_ref().take(BYTES_READ_AT_ONCE).read_to_end(&mut part)? > 0 {
        if has_match(&part) {
            return Ok(true);
        }
        part.drain(..part.len().saturating_sub(longest_match));
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_across_two_reads() {
        let mut bytes = vec![0; BYTES_READ_AT_ONCE as usize - 2];
        bytes.extend(b"name");
        let holds =
            |text: &[u8]| search_file(&bytes[..], text.len(), |part| part.ends_with(text)).unwrap();
        assert!(holds(b"name"));
        assert!(!holds(b"names"));
    }
}
