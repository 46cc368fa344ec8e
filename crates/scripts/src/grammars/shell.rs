//! Bash, and so POSIX shell.

use super::Grammar;

pub(super) const GRAMMAR: Grammar = Grammar {
    functions: "function_definition",
    classes: "",
    wrappers: "",
    blocks: "program compound_statement do_group subshell \
             if_statement elif_clause else_clause case_item",
    inert: "heredoc_body file_redirect",
    operations: "binary_expression unary_expression list",
    negations: "negated_command unary_expression",
    branches: "if_statement elif_clause",
    loops: "for_statement c_style_for_statement while_statement",
    exits: "exit return break continue die fail",
    calls: "command pipeline redirected_statement",
    assignments: "variable_assignment",
    integers: "number",
    strings: "string raw_string",
    binders: "",
    value_places: "",
    no_values: "",
    operators: &[
        ("boundary", "-gt", "-ge"),
        ("boundary", "-ge", "-gt"),
        ("boundary", "-lt", "-le"),
        ("boundary", "-le", "-lt"),
        ("operator", "-gt", "-lt"),
        ("operator", "-lt", "-gt"),
        ("operator", "-eq", "-ne"),
        ("operator", "-ne", "-eq"),
        ("operator", "=", "!="),
        ("operator", "-z", "-n"),
        ("operator", "-n", "-z"),
    ],
    truths: ["true", "false"],
    nothing: [":", "{ :; }"],
    null: "",
};
