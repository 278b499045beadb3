//! `group!`, and the heading that groups and systems share: a name and its place in the order.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Result, Token, Type, Visibility, bracketed};

/// `Key=[A, B]`, or `Key=A`.
pub(crate) struct List {
    pub(crate) key: Ident,
    pub(crate) types: Vec<Type>,
}

/// Reads lists for as long as there are any. Each of `keys` may appear once.
pub(crate) fn lists(input: ParseStream, keys: &[&str]) -> Result<Vec<List>> {
    let mut lists: Vec<List> = Vec::new();
    while input.peek(Ident) && input.peek2(Token![=]) {
        let key: Ident = input.parse()?;
        if !keys.iter().any(|known| key == known) {
            let message = format!("unknown list `{key}`; expected one of `{}`", keys.join("`, `"));
            return Err(Error::new(key.span(), message));
        }
        if lists.iter().any(|list| list.key == key) {
            return Err(Error::new(key.span(), format!("`{key}` is given twice")));
        }
        input.parse::<Token![=]>()?;
        let types = if input.peek(syn::token::Bracket) {
            let inside;
            bracketed!(inside in input);
            Punctuated::<Type, Token![,]>::parse_terminated(&inside)?.into_iter().collect()
        } else {
            vec![input.parse()?]
        };
        lists.push(List { key, types });
    }
    Ok(lists)
}

pub(crate) struct Heading {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    pub(crate) name: Ident,
    order: Vec<List>,
}

impl Parse for Heading {
    fn parse(input: ParseStream) -> Result<Self> {
        let heading = Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            name: input.parse()?,
            order: lists(input, &["Parent", "After", "Before"])?,
        };
        match heading.order.iter().find(|list| list.key == "Parent" && list.types.len() != 1) {
            Some(list) => Err(Error::new(list.key.span(), "`Parent` takes exactly one group")),
            None => Ok(heading),
        }
    }
}

impl Heading {
    /// The unit struct, with its `Label`.
    pub(crate) fn declare(&self, root: &TokenStream) -> TokenStream {
        let Self { attributes, visibility, name, order } = self;
        let text = name.unraw().to_string();
        let rules = order.iter().flat_map(|list| {
            let rule = Ident::new(&list.key.to_string().to_lowercase(), list.key.span());
            list.types.iter().map(move |ty| quote_spanned!(ty.span()=> .#rule::<#ty>()))
        });
        quote! {
            #(#attributes)*
            #visibility struct #name;

            impl #root::Label for #name {
                const NAME: &'static str = #text;
                fn order() -> #root::Order {
                    #root::Order::new() #(#rules)*
                }
            }
        }
    }
}

pub(crate) fn expand(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let headings = Punctuated::<Heading, Token![;]>::parse_terminated.parse2(input)?;
    let groups = headings.iter().map(|heading| {
        let (declaration, name) = (heading.declare(root), &heading.name);
        quote!(#declaration impl #root::Group for #name {})
    });
    Ok(groups.collect())
}
