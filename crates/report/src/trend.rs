//! The score over the nights: as a sentence, and as charts for the page.

use std::collections::BTreeMap;

use redden_model::{Night, Summary, count};

use crate::text::{markup, percent};

/// Of the box that a chart's points are in. Styles give it its size.
const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 100.0;

fn figures(summary: &Summary) -> String {
    let Summary { killed_by_test, survived, .. } = *summary;
    match killed_by_test + survived {
        0 => "no score".into(),
        judged => format!(
            "{} ({killed_by_test} killed, {survived} survived)",
            percent(killed_by_test, judged)
        ),
    }
}

/// `None` until there are two nights.
pub(crate) fn sentence(nights: &[Night]) -> Option<String> {
    let [first, .., last] = nights else { return None };
    Some(format!(
        "Trend over {}: from {} on {} to {} on {}.",
        count(nights.len(), "night"),
        figures(&first.summary),
        first.when.date,
        figures(&last.summary),
        last.when.date
    ))
}

/// The project's chart, and one for each file whose counts have changed. Empty until there are two nights.
pub(crate) fn html(nights: &[Night]) -> String {
    let Some(sentence) = sentence(nights) else { return String::new() };
    let mut changes = BTreeMap::<_, Vec<_>>::new();
    for (at, night) in nights.iter().enumerate() {
        for (file, summary) in &night.files {
            changes.entry(file).or_default().push((at, summary));
        }
    }
    let mut rows = String::new();
    for (file, mut points) in changes {
        let (_, latest) = points[points.len() - 1];
        if points.len() == 1 || latest.candidates == 0 {
            continue;
        }
        points.push((nights.len() - 1, latest));
        rows += &format!(
            "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>",
            markup(file.as_str()),
            figures(points[0].1),
            chart(nights, &points),
            figures(latest)
        );
    }
    let whole = Vec::from_iter(nights.iter().map(|it| &it.summary).enumerate());
    format!(
        "<details id=\"trend\"><summary>{}</summary><div>{}<table>{rows}</table></div></details>",
        markup(&sentence),
        chart(nights, &whole)
    )
}

/// Each point is a night's place and its counts. The line spans the chart, from the lowest score up.
fn chart(nights: &[Night], points: &[(usize, &Summary)]) -> String {
    let scored = Vec::from_iter(points.iter().filter_map(|&(at, it)| Some((at, it, it.score?))));
    let lowest = scored.iter().map(|it| it.2).fold(1.0, f64::min);
    let highest = scored.iter().map(|it| it.2).fold(0.0, f64::max);
    // A change of a tenth of a percent must not look like a cliff.
    let range = (highest - lowest).max(0.05);
    let mut line = String::new();
    let mut dots = String::new();
    for (at, summary, score) in scored {
        let x = WIDTH * at as f64 / (nights.len() - 1) as f64;
        let y = HEIGHT * (1.0 - (score - lowest) / range);
        line += &format!("{x:.1},{y:.1} ");
        let title = markup(&format!("{}: {}", nights[at].when.date, figures(summary)));
        dots +=
            &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\"><title>{title}</title></circle>");
    }
    format!(
        "<svg viewBox=\"-8 -8 {} {}\" role=\"img\" aria-label=\"The score by night\"><polyline points=\"{line}\"/>{dots}</svg>",
        WIDTH + 16.0,
        HEIGHT + 16.0
    )
}

#[cfg(test)]
mod tests {
    use redden_model::Moment;

    use super::*;

    fn night(date: &str, killed_by_test: usize, files: &[&str]) -> Night {
        let score = Some(killed_by_test as f64 / 4.0);
        let survived = 4 - killed_by_test;
        let summary =
            Summary { candidates: 4, killed_by_test, survived, score, ..Summary::default() };
        let files = files.iter().map(|&file| (file.into(), summary.clone())).collect();
        Night { when: Moment { date: date.into(), commit: None }, summary, files }
    }

    #[test]
    fn two_nights_make_a_trend_and_only_a_file_that_has_changed_gets_a_chart() {
        let nights = [night("Mon", 1, &["<a>.rs", "b.rs"]), night("Tue", 3, &["<a>.rs"])];
        assert_eq!(html(&nights[..1]), "");
        assert_eq!(
            sentence(&nights).unwrap(),
            "Trend over 2 nights: from 25.0% (1 killed, 3 survived) on Mon to 75.0% (3 killed, 1 survived) on Tue."
        );
        let page = html(&nights);
        assert!(page.contains("points=\"0.0,100.0 600.0,0.0 \""), "{page}");
        assert!(page.contains("<td>&lt;a&gt;.rs</td>") && !page.contains("b.rs"), "{page}");
    }
}
