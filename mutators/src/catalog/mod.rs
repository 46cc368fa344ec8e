//! The built-in mutators, one to a file.

mod affix;
mod any_all;
mod body;
mod boolean;
mod boundary;
mod break_continue;
mod condition;
mod constant;
mod delete_arm;
mod delete_assignment;
mod delete_call;
mod delete_field;
mod delete_guard;
mod drop_alternative;
mod drop_operand;
mod first_last;
mod format_arguments;
mod ignore_error;
mod integer;
mod limit;
mod linear_growth;
mod loop_once;
mod match_guard;
mod membership;
mod operator;
mod overflow;
mod range;
mod remove_call;
mod some_to_none;
mod swap_guards;
mod text;
mod unary;

use crate::edit::Mutator;

/// Where two make the same edit, the earlier one gets it.
pub(crate) const MUTATORS: &[Mutator] = &[
    body::MUTATOR,
    boundary::MUTATOR,
    operator::MUTATOR,
    unary::MUTATOR,
    delete_arm::MUTATOR,
    match_guard::MUTATOR,
    delete_field::MUTATOR,
    integer::MUTATOR,
    constant::MUTATOR,
    range::MUTATOR,
    boolean::MUTATOR,
    text::MUTATOR,
    some_to_none::MUTATOR,
    condition::MUTATOR,
    drop_operand::MUTATOR,
    delete_guard::MUTATOR,
    swap_guards::MUTATOR,
    ignore_error::MUTATOR,
    drop_alternative::MUTATOR,
    delete_call::MUTATOR,
    delete_assignment::MUTATOR,
    loop_once::MUTATOR,
    break_continue::MUTATOR,
    limit::MUTATOR,
    overflow::MUTATOR,
    linear_growth::MUTATOR,
    first_last::MUTATOR,
    membership::MUTATOR,
    any_all::MUTATOR,
    affix::MUTATOR,
    remove_call::MUTATOR,
    format_arguments::MUTATOR,
];
