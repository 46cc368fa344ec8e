//! Python.

use super::Grammar;

pub(super) const GRAMMAR: Grammar = Grammar {
    functions: "function_definition",
    classes: "class_definition",
    wrappers: "decorated_definition",
    blocks: "module block",
    inert: "type decorator import_statement import_from_statement future_import_statement",
    operations: "comparison_operator binary_operator boolean_operator augmented_assignment",
    negations: "not_operator unary_operator",
    branches: "if_statement elif_clause conditional_expression",
    loops: "for_statement while_statement",
    exits: "return_statement raise_statement break_statement continue_statement sys.exit exit",
    calls: "call await",
    assignments: "assignment augmented_assignment",
    integers: "integer",
    strings: "string",
    binders: "assignment.left for_statement.left for_in_clause.left",
    operators: &[
        ("operator", "and", "or"),
        ("operator", "or", "and"),
        ("operator", "in", "not in"),
        ("operator", "not in", "in"),
        ("operator", "is", "is not"),
        ("operator", "is not", "is"),
        ("operator", "//", "*"),
        ("operator", "**", "*"),
    ],
    truths: ["True", "False"],
    nothing: ["pass", "return None"],
    null: "None",
};
