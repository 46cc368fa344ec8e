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
    value_places: "parenthesized_expression argument_list keyword_argument.value list tuple set \
                   pair binary_operator boolean_operator comparison_operator not_operator \
                   unary_operator conditional_expression return_statement expression_statement \
                   assignment.right augmented_assignment.right if_statement.condition \
                   elif_clause.condition while_statement.condition for_statement.right \
                   for_in_clause.right if_clause assert_statement raise_statement \
                   subscript.subscript slice attribute.object default_parameter.value \
                   typed_default_parameter.value lambda.body expression_list list_splat \
                   dictionary_splat await yield list_comprehension.body set_comprehension.body \
                   generator_expression.body named_expression.value with_item.value",
    no_values: "keyword_argument list_splat dictionary_splat parenthesized_list_splat slice \
                assignment augmented_assignment as_pattern line_continuation",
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
