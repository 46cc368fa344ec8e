//! Cuts an answer into pages that leave an agent room to think.

const PAGE_LENGTH: usize = 6_000;

#[derive(Default)]
pub(super) struct Pages(Vec<String>);

impl Pages {
    /// A page ends between paragraphs where it can.
    pub(super) fn of(text: &str) -> Self {
        let text = anstream::adapter::strip_str(text).to_string();
        let mut pages = Vec::new();
        let mut rest = text.trim();
        while rest.len() > PAGE_LENGTH {
            let most = &rest[..rest.floor_char_boundary(PAGE_LENGTH)];
            let end = most.rfind("\n\n").or(most.rfind('\n')).unwrap_or(most.len());
            pages.push(rest[..end].to_owned());
            rest = rest[end..].trim_start_matches('\n');
        }
        pages.push(rest.to_owned());
        Self(pages)
    }

    pub(super) fn page(&self, number: usize) -> Result<String, String> {
        let all = self.0.len();
        let text = self.0.get(number.wrapping_sub(1));
        let text = text
            .ok_or_else(|| format!("the last answer has {}", redden_model::count(all, "page")))?;
        Ok(match number < all {
            true => format!(
                "{text}\n\nPage {number} of {all}. Call `page` with {} for more.",
                number + 1
            ),
            false => text.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_short_and_lose_nothing() {
        let long = "é".repeat(PAGE_LENGTH);
        let pages = Pages::of(&format!("\x1b[1mone\x1b[0m\n\ntwo\n{long}"));
        assert_eq!(pages.0.concat(), format!("onetwo{long}"));
        assert!(pages.0.iter().all(|it| it.len() <= PAGE_LENGTH));
        assert_eq!(pages.page(1).unwrap(), "one\n\nPage 1 of 4. Call `page` with 2 for more.");
        assert_eq!(pages.page(5).unwrap_err(), "the last answer has 4 pages");
    }
}
