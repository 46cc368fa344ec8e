/// @invariant debit: the balance is reduced by the amount
pub fn debit(balance: i32, amount: i32) -> i32 {
    balance - amount
}

#[test]
fn debits() { assert_eq!(debit(4, 4), 0); }
