//! The macros of `rollback_ecs`, which re-exports and documents them.
//!
//! A procedural macro cannot know by which path its crate was reached. So each has a twin, which
//! `retick` re-exports under the plain name, for crates that depend on `retick` alone.

mod group;
mod query;
mod state;
mod stored;
mod system;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

fn direct(input: TokenStream, expand: fn(&Tokens, Tokens) -> syn::Result<Tokens>) -> TokenStream {
    expand(&quote!(::rollback_ecs), input.into()).unwrap_or_else(|e| e.to_compile_error()).into()
}

fn by_retick(
    input: TokenStream,
    expand: fn(&Tokens, Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    expand(&quote!(::retick::ecs), input.into()).unwrap_or_else(|e| e.to_compile_error()).into()
}

/// Implements `State` for a type that is a field of components or resources.
#[proc_macro_derive(State, attributes(state))]
pub fn state(input: TokenStream) -> TokenStream {
    direct(input, state::derive)
}

/// Makes a type a component: rewound, checksummed, saved and diffable by field.
#[proc_macro_derive(Component, attributes(state))]
pub fn component(input: TokenStream) -> TokenStream {
    direct(input, stored::component)
}

/// Makes a type a resource: rewound, checksummed, saved and diffable by field.
#[proc_macro_derive(Resource, attributes(state))]
pub fn resource(input: TokenStream) -> TokenStream {
    direct(input, stored::resource)
}

/// Declares systems, each a name, its place in the order, and its queries.
#[proc_macro]
pub fn system(input: TokenStream) -> TokenStream {
    direct(input, system::expand)
}

/// Declares groups of systems, each a name and its place in the order.
#[proc_macro]
pub fn group(input: TokenStream) -> TokenStream {
    direct(input, group::expand)
}

/// Runs a query outside a system: `query!(world, |parameters| lists { body })`.
#[proc_macro]
pub fn query(input: TokenStream) -> TokenStream {
    direct(input, query::expand_standalone)
}

/// Implements `State` for a type that is a field of components or resources.
#[proc_macro_derive(RetickState, attributes(state))]
pub fn retick_state(input: TokenStream) -> TokenStream {
    by_retick(input, state::derive)
}

/// Makes a type a component: rewound, checksummed, saved and diffable by field.
#[proc_macro_derive(RetickComponent, attributes(state))]
pub fn retick_component(input: TokenStream) -> TokenStream {
    by_retick(input, stored::component)
}

/// Makes a type a resource: rewound, checksummed, saved and diffable by field.
#[proc_macro_derive(RetickResource, attributes(state))]
pub fn retick_resource(input: TokenStream) -> TokenStream {
    by_retick(input, stored::resource)
}

/// Declares systems, each a name, its place in the order, and its queries.
#[proc_macro]
pub fn retick_system(input: TokenStream) -> TokenStream {
    by_retick(input, system::expand)
}

/// Declares groups of systems, each a name and its place in the order.
#[proc_macro]
pub fn retick_group(input: TokenStream) -> TokenStream {
    by_retick(input, group::expand)
}

/// Runs a query outside a system: `query!(world, |parameters| lists { body })`.
#[proc_macro]
pub fn retick_query(input: TokenStream) -> TokenStream {
    by_retick(input, query::expand_standalone)
}
