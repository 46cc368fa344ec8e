//! A table in aligned columns. Long cells wrap, so nothing is cut.

use redden_model::Table;
use unicode_width::UnicodeWidthStr;

use super::BOLD;
use crate::text::one_line;

const CELL_WIDTH: usize = 40;

pub(super) fn render(table: &Table) -> String {
    let rows: Vec<Vec<Vec<String>>> = std::iter::once(&table.columns)
        .chain(&table.rows)
        .map(|row| row.iter().map(|cell| wrap(&one_line(cell))).collect())
        .collect();
    let widths: Vec<usize> = (0..table.columns.len())
        .map(|column| {
            let lines = rows.iter().filter_map(|row| row.get(column)).flatten();
            lines.map(|line| line.width()).max().unwrap_or(0)
        })
        .collect();

    let mut text = format!("{BOLD}{}{BOLD:#}\n", one_line(&table.title));
    for (number, row) in rows.iter().enumerate() {
        for depth in 0..row.iter().map(Vec::len).max().unwrap_or(0) {
            let cells = row.iter().zip(&widths).map(|(cell, width)| {
                let line = cell.get(depth).map_or("", String::as_str);
                format!("| {line}{} ", " ".repeat(width - line.width()))
            });
            text += &format!("{}|\n", cells.collect::<String>());
        }
        if number == 0 {
            text.extend(widths.iter().map(|width| format!("|{}", "-".repeat(width + 2))));
            text += "|\n";
        }
    }
    text
}

fn wrap(cell: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in cell.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < CELL_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
