//! An SVG image of the score, for a README.

use redden_model::Report;

use crate::diagnosis::Evidence;
use crate::headline::{Headline, Tone};
use crate::text::markup;

const LABEL: &str = "mutants";
/// In pixels. The texts are made to fit, whatever font the viewer has.
const LETTER: usize = 7;
const PADDING: usize = 6;

pub(crate) fn render(report: &Report) -> String {
    let headline = Headline::of(&Evidence::of(report));
    let score = headline.score.trim_start_matches("score ");
    let colour = match headline.tone {
        Tone::Good => "#17713a",
        Tone::Doubtful => "#855a00",
        Tone::Bad => "#b8202e",
    };
    let part = |left: usize, text: &str, colour: &str| {
        let length = LETTER * text.chars().count();
        let width = length + 2 * PADDING;
        let shapes = format!(
            "<rect x=\"{left}\" width=\"{width}\" height=\"20\" fill=\"{colour}\"/>\
             <text x=\"{}\" y=\"14\" textLength=\"{length}\" fill=\"#fff\">{}</text>",
            left + PADDING,
            markup(text)
        );
        (left + width, shapes)
    };
    let (middle, label) = part(0, LABEL, "#555");
    let (width, value) = part(middle, score, colour);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"20\" role=\"img\" \
         font-family=\"Verdana,sans-serif\" font-size=\"11\"><title>{}</title>{label}{value}</svg>\n",
        markup(&headline.figures)
    )
}
