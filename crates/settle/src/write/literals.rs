//! Literals as a person would write them.

use redden_driver::Datum;

use crate::template::Code;
use crate::ty::Ty;

/// So many equal characters in a row are written with `repeat`.
const LEAST_RUN: usize = 20;

/// The signs of templates are escaped too.
pub(super) fn without_signs(code: &str) -> String {
    let escape = |it: char| {
        if "«»‹›".contains(it) { it.escape_unicode().to_string() } else { it.into() }
    };
    code.chars().map(escape).collect()
}

pub(super) fn text(value: &str) -> String {
    let is_raw = value.contains('"')
        && !value.contains("\"#")
        && value.chars().all(|it| it.is_ascii_graphic() || it == ' ');
    if is_raw { format!("r#\"{value}\"#") } else { without_signs(&format!("{value:?}")) }
}

/// An expression that makes a long text, if it has a long run of one character.
pub(super) fn repeated(value: &str) -> Option<String> {
    let characters = Vec::from_iter(value.chars());
    let run = characters
        .chunk_by(|a, b| a == b)
        .max_by_key(|it| it.len())
        .filter(|it| it.len() >= LEAST_RUN)?;
    let (before, after) = value.split_once(&String::from_iter(run))?;
    let repeat = format!("{}.repeat({})", text(&run[0].to_string()), run.len());
    let [before, after] = [before, after].map(|it| it.replace('{', "{{").replace('}', "}}"));
    let has_more = !before.is_empty() || !after.is_empty();
    Some(if has_more {
        format!("format!({}, {repeat})", text(&format!("{before}{{}}{after}")))
    } else {
        repeat
    })
}

/// As a byte string, if that is easier to read than numbers.
pub(super) fn byte_string(bytes: &[u8]) -> Option<String> {
    let odd = bytes.iter().filter(|it| !it.is_ascii_graphic() && !it.is_ascii_whitespace()).count();
    let spelled = bytes.escape_ascii().to_string().replace("\\'", "'");
    (2 * odd <= bytes.len()).then(|| format!("b\"{spelled}\""))
}

fn byte_list(bytes: &[u8], suffix: &str) -> String {
    match bytes {
        [first, rest @ ..] if rest.len() > 2 && rest.iter().all(|it| it == first) => {
            format!("[{first}{suffix}; {}]", bytes.len())
        }
        _ => format!(
            "[{}]",
            Vec::from_iter(bytes.iter().map(|it| format!("{it}{suffix}"))).join(", ")
        ),
    }
}

fn integer(value: i128, ty: &Ty, suffix: &str) -> String {
    let name = ty.spell();
    let (least, most) = ty.range().unwrap_or((0, i128::MAX));
    match value {
        _ if name == "bool" => (value == 1).to_string(),
        256.. if value == most && name != "u128" => format!("{name}::MAX"),
        256.. if value == most - 1 && name != "u128" => format!("{name}::MAX - 1"),
        ..-128 if value == least => format!("{name}::MIN"),
        _ => grouped(&value.to_string()) + suffix,
    }
}

/// A long run of digits, in groups of three.
pub(super) fn grouped(number: &str) -> String {
    let mut spelled = number.to_owned();
    let digits = number.trim_start_matches('-').len();
    if digits <= 5 {
        return spelled;
    }
    for before in (3..digits).step_by(3) {
        spelled.insert(number.len() - before, '_');
    }
    spelled
}

/// `None` for what has no literal or constant that equals it.
pub(super) fn float(text: &str, ty: &Ty) -> Option<String> {
    match text {
        "NaN" => None,
        "inf" => Some(format!("{}::INFINITY", ty.spell())),
        "-inf" => Some(format!("{}::NEG_INFINITY", ty.spell())),
        _ => Some(text.into()),
    }
}

/// With `states_type`, the code has its type wherever it stands.
pub(super) fn literal(datum: &Datum, ty: &Ty, states_type: bool) -> Code {
    let suffix =
        if states_type && *ty != Ty::Width { format!("_{}", ty.spell()) } else { String::new() };
    let byte_suffix = if states_type { "_u8" } else { "" };
    let text = match datum {
        Datum::None => String::new(),
        Datum::Number(value) => integer(*value, ty, &suffix),
        Datum::Character(code) => {
            without_signs(&format!("{:?}", char::from_u32(*code).unwrap_or_default()))
        }
        Datum::Float(bits) => {
            let value = f64::from_bits(*bits);
            let spelled =
                if ty.is("f32") { format!("{:?}", value as f32) } else { format!("{value:?}") };
            match float(&spelled, ty) {
                Some(same) if same == spelled => spelled + &suffix,
                other => other.unwrap_or_else(|| format!("{}::NAN", ty.spell())),
            }
        }
        Datum::Text(value) => text(value),
        Datum::Bytes(bytes) if matches!(ty, Ty::Ref(..)) => {
            let spelled =
                byte_string(bytes).unwrap_or_else(|| format!("&{}", byte_list(bytes, byte_suffix)));
            let array = spelled.trim_start_matches('&');
            if states_type { format!("{array}.as_slice()") } else { spelled }
        }
        Datum::Bytes(bytes) if bytes.is_empty() => {
            format!("{}::new()", if states_type { "Vec::<u8>" } else { "Vec" })
        }
        Datum::Bytes(bytes) => match byte_string(bytes) {
            Some(spelled) => format!("{spelled}.to_vec()"),
            None => format!("vec!{}", byte_list(bytes, byte_suffix)),
        },
    };
    Code { is_loose: text.starts_with(['-', '&']) || text.ends_with(" - 1"), ..Code::tight(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_written_in_its_shortest_usual_form() {
        let spelled =
            |datum, ty: &str, states_type| literal(&datum, &Ty::primitive(ty), states_type).text;
        assert_eq!(spelled(Datum::Number(-1_000_000), "i64", true), "-1_000_000_i64");
        assert_eq!(spelled(Datum::Number(65_535), "u16", false), "u16::MAX");
        assert_eq!(spelled(Datum::Float(f64::NAN.to_bits()), "f32", true), "f32::NAN");
        assert_eq!(text("«\u{202e}"), r#""\u{ab}\u{202e}""#);
        assert_eq!(text("a\"b"), "r#\"a\"b\"#");
        let long = format!("{{{}", "a".repeat(30));
        assert_eq!(repeated(&long).unwrap(), r#"format!("{{{}", "a".repeat(30))"#);
    }
}
