pub mod bar;

pub fn is_wide(columns: u32) -> bool {
    columns > 80
}
