//! The generated part of a driver: a function for each operation, each on a line of its own.

use std::fmt::Write;

use redden_driver::Kind;

use crate::operations::{HASH_HELPER, Operation};
use crate::template::{self, Code};

/// The name under which a driver knows `redden-driver`.
pub(crate) const LIBRARY: &str = "__driver";

/// With glibc, the driver watches from before the library's constructors, and after the runtime's. It
/// does without the usual start of a Rust program, which reads files and would be taken for one of them.
const NO_MAIN: &str = r#"#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)] "#;
const START: &str = r#"
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
#[link_section = ".init_array.00102"]
static PREPARE: extern "C" fn() = prepare;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[no_mangle]
extern "C" fn main() -> i32 { serve(); 0 }
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() { prepare(); serve() }
"#;

/// A template as the driver has it, where the arguments are `a0`, `a1` and so on.
pub(crate) fn with_variables(template: &str, inputs: usize) -> String {
    let args = Vec::from_iter((0..inputs).map(|at| Code::tight(format!("a{at}"))));
    template::fill(template, &args).whole()
}

/// Line `n`, from 0, holds operation `n`.
pub(crate) fn source(operations: &[Operation], caps_memory: bool) -> String {
    let mut text = String::new();
    let mut names = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        if operation.weight == 0 || operation.kind == Kind::Change {
            names.push("unused".into());
        } else {
            let _ = write!(text, "fn o{index}(f: &mut {LIBRARY}::Frame) {{ {} }}", body(operation));
            names.push(format!("o{index}"));
        }
        text.push('\n');
    }
    if caps_memory {
        let allocator = format!("{LIBRARY}::CappedAllocator");
        let _ = writeln!(text, "#[global_allocator] static ALLOCATOR: {allocator} = {allocator};");
    }
    // Cargo does not know that the driver depends on that library.
    let version = blake3::hash(format!("{:?}", redden_driver::FILES).as_bytes());
    let _ = writeln!(text, "// {version}\n{HASH_HELPER}fn unused(_: &mut {LIBRARY}::Frame) {{}}");
    let _ = writeln!(text, "fn serve() {{ {LIBRARY}::serve(&[{}]) }}", names.join(", "));
    let _ = writeln!(text, "use {LIBRARY}::prepare;\n{START}");
    format!("{NO_MAIN}{}", template::resolve(&text, |path| path))
}

fn body(Operation { kind, inputs, output, explicit, body, .. }: &Operation) -> String {
    let taken =
        if matches!(kind, Kind::Borrow | Kind::Subject | Kind::List) { &[][..] } else { inputs };
    let takes =
        taken.iter().enumerate().map(|(at, ty)| format!("let a{at}: {} = f.take(); ", ty.spell()));
    let gives = || {
        format!("let r: {} = {}; f.give(r)", output.spell(), with_variables(explicit, inputs.len()))
    };
    takes.chain([body.clone().unwrap_or_else(gives)]).collect()
}
