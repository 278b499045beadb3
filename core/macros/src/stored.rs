//! `derive(Component)` and `derive(Resource)`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, LitStr, Result};

use crate::state;

pub(crate) fn component(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    derive(root, &quote!(Component), &syn::parse2(input)?)
}

pub(crate) fn resource(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    derive(root, &quote!(Resource), &syn::parse2(input)?)
}

fn derive(root: &TokenStream, role: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    let ty = &input.ident;
    let mut name = ty.unraw().to_string();
    let mut saved = true;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("name") {
                let given: LitStr = option.value()?.parse()?;
                name = given.value();
                if name.is_empty() {
                    return Err(Error::new_spanned(given, "a type's name cannot be empty"));
                }
            } else if option.path.is_ident("unsaved") {
                saved = false;
            } else {
                return Err(option.error("expected `name = \"…\"` or `unsaved`"));
            }
            Ok(())
        })?;
    }
    let (state, codec, bound) = if saved {
        (state::implement(root, input)?, quote!(Saved), quote!(#root::State))
    } else {
        (quote!(), quote!(Unsaved), quote!(Clone + Send + Sync + 'static))
    };
    let generics = state::bounded(&input.generics, &bound);
    let (parameters, arguments, conditions) = generics.split_for_impl();
    Ok(quote! {
        #state
        #[automatically_derived]
        impl #parameters #root::Stored for #ty #arguments #conditions {
            const NAME: &'static str = #name;
            const KIND: #root::Kind = #root::Kind::#role;
            type Codec = #root::__private::#codec;
        }
        #[automatically_derived]
        impl #parameters #root::#role for #ty #arguments #conditions {}
    })
}
