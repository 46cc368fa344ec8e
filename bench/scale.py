"""A generated crate of any size, to show how redden's time and memory grow."""

from workshop import Copy

MANIFEST = '[package]\nname = "wide"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n'
FUNCTIONS_PER_FILE = 100
# With `classic`, each function has two bodies, three comparisons, and five other operators.
MUTANTS_PER_FUNCTION = 10


def generate(copy: Copy, mutants: int) -> None:
    files = mutants // MUTANTS_PER_FUNCTION // FUNCTIONS_PER_FILE
    sources = copy.folder / "src"
    sources.mkdir(parents=True)
    (copy.folder / "Cargo.toml").write_text(MANIFEST)
    (sources / "lib.rs").write_text("".join(f"pub mod part{n};\n" for n in range(files)))
    for file in range(files):
        (sources / f"part{file}.rs").write_text(module())


def module() -> str:
    """One test for every ten functions. It checks one of them, so that most mutants launch nothing."""
    numbers = range(FUNCTIONS_PER_FILE)
    functions = (
        f"pub fn f{n}(a: u32) -> u32 {{\n    if a > {n} {{ a + 3 }} else {{ (a << 1) * 5 }}\n}}\n"
        for n in numbers
    )
    tests = (f"#[test]\nfn t{n}() {{\n    assert_eq!(f{n}(200), 203);\n}}\n" for n in numbers[::10])
    return "".join([*functions, *tests])
