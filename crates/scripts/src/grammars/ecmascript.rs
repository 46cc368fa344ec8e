//! TypeScript and JavaScript, whose grammars name these things alike.

use super::Grammar;

pub(super) const GRAMMAR: Grammar = Grammar {
    functions: "function_declaration generator_function_declaration method_definition \
                arrow_function function_expression",
    classes: "class_declaration abstract_class_declaration internal_module",
    wrappers: "export_statement variable_declarator lexical_declaration \
               public_field_definition field_definition",
    blocks: "program statement_block switch_case switch_default",
    inert: "import_statement type_annotation type_arguments type_parameters type_alias_declaration \
            interface_declaration ambient_declaration literal_type decorator",
    operations: "binary_expression augmented_assignment_expression update_expression",
    negations: "unary_expression",
    branches: "if_statement ternary_expression",
    loops: "for_statement for_in_statement while_statement do_statement",
    exits: "return_statement throw_statement break_statement continue_statement process.exit",
    calls: "call_expression await_expression",
    assignments: "assignment_expression augmented_assignment_expression update_expression",
    integers: "number",
    strings: "string",
    binders: "formal_parameters required_parameter.pattern optional_parameter.pattern \
              arrow_function.parameter variable_declarator.name for_in_statement.left",
    value_places: "parenthesized_expression arguments array binary_expression ternary_expression \
                   unary_expression return_statement throw_statement expression_statement \
                   variable_declarator.value assignment_expression.right \
                   augmented_assignment_expression.right pair.value template_substitution \
                   arrow_function.body await_expression yield_expression spread_element \
                   subscript_expression.index member_expression.object assignment_pattern.right \
                   object_assignment_pattern.right required_parameter.value \
                   optional_parameter.value public_field_definition.value field_definition.value \
                   jsx_expression switch_case.value for_in_statement.right for_statement.condition \
                   for_statement.increment sequence_expression export_statement.value \
                   as_expression satisfies_expression computed_property_name",
    // A function takes its name from its place.
    no_values: "spread_element super import private_property_identifier expression_statement \
                empty_statement arrow_function function_expression generator_function class",
    operators: &[
        ("operator", "===", "!=="),
        ("operator", "!==", "==="),
        ("operator", "++", "--"),
        ("operator", "--", "++"),
        ("operator", "**", "*"),
    ],
    truths: ["true", "false"],
    nothing: ["{}", "{}"],
    null: "undefined",
};
