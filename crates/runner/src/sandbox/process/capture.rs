//! A process's output, kept within bounds.

/// How much is kept of the start, and at least of the end.
const KEPT_BYTES: usize = 512 << 10;

pub(super) struct Capture {
    bytes: Vec<u8>,
    is_bounded: bool,
}

impl Capture {
    pub(super) fn new(is_bounded: bool) -> Self {
        Self { bytes: Vec::new(), is_bounded }
    }

    /// Adds a chunk. If that completes `marker`, drops what follows it and returns true.
    pub(super) fn push(&mut self, chunk: &[u8], marker: Option<&str>) -> bool {
        if self.is_bounded && self.bytes.len() > 4 * KEPT_BYTES {
            let gap = KEPT_BYTES..self.bytes.len() - KEPT_BYTES;
            self.bytes.splice(gap, *b"\n[...]\n");
        }
        let known = self.bytes.len();
        self.bytes.extend_from_slice(chunk);
        let Some(marker) = marker.map(str::as_bytes) else { return false };
        let from = known.saturating_sub(marker.len());
        let found = self.bytes[from..].windows(marker.len()).position(|window| window == marker);
        if let Some(at) = found {
            self.bytes.truncate(from + at + marker.len());
        }
        found.is_some()
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_start_and_its_end() {
        let mut capture = Capture::new(true);
        capture.push(b"first", None);
        for _ in 0..100 {
            capture.push(&[b'x'; 1 << 16], None);
        }
        capture.push(b"last", None);
        let text = capture.text();
        assert!(text.starts_with("first") && text.ends_with("last") && text.contains("[...]"));
        assert!(text.len() < 5 * KEPT_BYTES);
    }

    #[test]
    fn a_marker_is_found_across_chunks_and_ends_the_output() {
        let mut capture = Capture::new(true);
        assert!(!capture.push(b"a FAI", Some("FAILED")));
        assert!(capture.push(b"LED b", Some("FAILED")));
        assert_eq!(capture.text(), "a FAILED");
    }
}
