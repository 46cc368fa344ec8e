//! Reads in a bundle's LLVM IR where merging has changed what a doctest does. A macro or a generic
//! function of another crate can hide both kinds from the doctest's text.

/// What rustc calls a crate that it reads from its input, as it does each doctest.
pub(super) const CRATE_NAME: &str = "rust_out";

/// The constants that spell a path in the crate, as `module_path!` and `type_name` do.
pub(super) fn own_paths(code: &str) -> impl Iterator<Item = &str> {
    let path = format!("{CRATE_NAME}::");
    code.lines().filter(move |line| line.starts_with('@') && line.contains(&path))
}

/// The definitions that take effect in the whole program though nothing calls them: a constructor
/// or an entry of a registry in its section, an allocator, or a symbol that the linker goes by.
pub(super) fn program_wide_definitions(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter(|line| is_program_wide(line))
}

fn is_program_wide(line: &str) -> bool {
    let (linkage, name) = if let Some(function) = line.strip_prefix("define ") {
        (function, function.split_once(" @").map_or("", |(_, name)| name))
    } else if let Some((name, variable)) =
        line.strip_prefix('@').and_then(|it| it.split_once(" = "))
    {
        (variable, name)
    } else {
        return false;
    };
    let name = name.trim_start_matches('"').split('(').next().unwrap_or_default();
    let is_unexported = ["private ", "internal ", "external ", "extern_weak "]
        .iter()
        .any(|it| linkage.starts_with(it));
    let is_mangled = name.starts_with("_ZN") || name.starts_with("_R");
    // The standard library finds an allocator or a handler under a name in the crate `__rustc`.
    let is_found_by_name = !is_mangled && name != "main" || name.contains("7___rustc");
    line.contains(" section \"") || is_found_by_name && !is_unexported
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_acts_without_a_call_is_program_wide() {
        for (line, expected) in [
            ("@_ZN1a1IE = internal constant ptr @f, section \".init_array\", align 8", true),
            ("@LIMIT = constant [1 x i8] c\"\\01\", align 1", true),
            ("define dso_local void @malloc() unnamed_addr #5 {", true),
            ("define hidden ptr @_RNvCs1_7___rustc12___rust_alloc(i64 %size) {", true),
            ("define hidden void @\"_ZN8rust_out4main17h6E\"() {", false),
            ("define internal i32 @__rust_try(ptr %0) {", false),
            ("define i32 @main(i32 %0, ptr %1) {", false),
            ("declare ptr @_RNvCs1_7___rustc12___rust_alloc(i64)", false),
            ("@environ = external global ptr", false),
            ("@alloc_1 = private constant [11 x i8] c\" section \\22a\"", false),
        ] {
            assert_eq!(is_program_wide(line), expected, "{line}");
        }
    }

    #[test]
    fn a_path_counts_in_a_constant_and_not_in_a_comment() {
        let constant = "@alloc_1 = private constant [14 x i8] c\"rust_out::a::B\"";
        let code = format!("; rust_out::b::main\n{constant}\n");
        assert_eq!(Vec::from_iter(own_paths(&code)), [constant]);
    }
}
