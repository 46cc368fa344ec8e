use proc_macro::{TokenStream, TokenTree};

/// Keeps the function, and makes a constant of the last token in its body.
#[proc_macro_attribute]
pub fn fee(_: TokenStream, function: TokenStream) -> TokenStream {
    let Some(TokenTree::Group(body)) = function.clone().into_iter().last() else { panic!() };
    let amount = body.stream().into_iter().last().unwrap();
    format!("{function} impl Cart {{ pub const FEE: u32 = {amount}; }}").parse().unwrap()
}

#[proc_macro]
pub fn vec(amount: TokenStream) -> TokenStream {
    format!("{{ impl Cart {{ pub const TIP: u32 = {amount}; }} 0 }}").parse().unwrap()
}
