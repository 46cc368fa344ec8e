//! A process's output, kept within bounds.

/// How much is kept of the start, and at least of the end.
const KEPT_BYTES: usize = 512 << 10;

pub(super) struct Capture {
    bytes: Vec<u8>,
    is_bounded: bool,
    /// How many bytes `new_lines` has given, and how many it has looked at.
    given: usize,
    searched: usize,
}

impl Capture {
    pub(super) fn new(is_bounded: bool) -> Self {
        Self { bytes: Vec::new(), is_bounded, given: 0, searched: 0 }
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

    /// The lines that were completed since the last call. Only for output that is not bounded.
    pub(super) fn new_lines(&mut self) -> Option<String> {
        let from = std::mem::replace(&mut self.searched, self.bytes.len());
        let end = from + self.bytes[from..].iter().rposition(|&byte| byte == b'\n')? + 1;
        let start = std::mem::replace(&mut self.given, end);
        Some(String::from_utf8_lossy(&self.bytes[start..end]).into_owned())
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
    fn each_line_is_given_once_and_whole() {
        let mut capture = Capture::new(false);
        let given = ["a\nb", "c", "\nd\n", ""].map(|chunk| {
            capture.push(chunk.as_bytes(), None);
            capture.new_lines()
        });
        assert_eq!(given, [Some("a\n".into()), None, Some("bc\nd\n".into()), None]);
    }

    #[test]
    fn a_marker_is_found_across_chunks_and_ends_the_output() {
        let mut capture = Capture::new(true);
        assert!(!capture.push(b"a FAI", Some("FAILED")));
        assert!(capture.push(b"LED b", Some("FAILED")));
        assert_eq!(capture.text(), "a FAILED");
    }
}
