//! `system!`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Block, Error, Ident, Macro, Result, Token, braced, parenthesized};

use crate::group::Heading;
use crate::query::Signature;

struct System {
    heading: Heading,
    queries: Vec<Query>,
    source_hash: u64,
}

struct Query {
    attributes: Vec<Attribute>,
    name: Ident,
    signature: Signature,
    body: Block,
}

impl Parse for System {
    fn parse(input: ParseStream) -> Result<Self> {
        const EXPECTED: &str = "expected `query! { fn name(parameters) { … } }`";
        let heading: Heading = input.parse()?;
        let inside;
        braced!(inside in input);
        let source_hash = hash(&inside.cursor().token_stream());
        let mut queries = Vec::new();
        while !inside.is_empty() {
            let span = inside.span();
            let wrapper = inside.parse::<Macro>().ok().filter(|found| found.path.is_ident("query"));
            let wrapper = wrapper.ok_or_else(|| Error::new(span, EXPECTED))?;
            queries.extend(wrapper.parse_body_with(until_empty::<Query>)?);
        }
        if queries.is_empty() {
            return Err(Error::new(
                heading.name.span(),
                format!("no query in this system; {EXPECTED}"),
            ));
        }
        Ok(Self { heading, queries, source_hash })
    }
}

impl Parse for Query {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<Token![fn]>()?;
        let name = input.parse()?;
        let parameters;
        parenthesized!(parameters in input);
        let parameters = Signature::parameters(&parameters)?;
        if input.peek(Token![->]) {
            return Err(
                input.error("a query returns nothing; write to a resource or emit an event")
            );
        }
        Ok(Self {
            attributes,
            name,
            signature: Signature::new(parameters, input)?,
            body: input.parse()?,
        })
    }
}

/// FNV-1a. Spaces are left out, since compilers print tokens with different ones.
fn hash(code: &TokenStream) -> u64 {
    let bytes =
        code.to_string().into_bytes().into_iter().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn until_empty<T: Parse>(input: ParseStream) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(input.parse()?);
    }
    Ok(items)
}

pub(crate) fn expand(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    Ok(until_empty::<System>.parse2(input)?.iter().map(|system| system.expand(root)).collect())
}

impl System {
    fn expand(&self, root: &TokenStream) -> TokenStream {
        let (declaration, system) = (self.heading.declare(root), &self.heading.name);
        let functions = self.queries.iter().map(|Query { attributes, name, signature, body }| {
            let parameters = signature.written();
            quote! {
                #(#attributes)*
                #[inline]
                #[allow(clippy::too_many_arguments)]
                fn #name(#parameters) #body
            }
        });
        let declarations = self
            .queries
            .iter()
            .map(|query| query.signature.declaration(root, &query.name.unraw().to_string()));
        let runs = self.queries.iter().enumerate().map(|(position, query)| {
            let (list, adapter) = (query.signature.list(), query.signature.adapter(&query.name));
            quote!(__context.run_query::<#list>(#position, #adapter);)
        });
        let source_hash = self.source_hash;
        quote! {
            #declaration
            const _: () = {
                #(#functions)*
                impl #root::System for #system {
                    const SOURCE_HASH: u64 = #source_hash;
                    fn queries() -> ::std::vec::Vec<#root::__private::Declaration> {
                        ::std::vec![#(#declarations),*]
                    }
                    fn run(__context: &mut #root::__private::SystemContext<'_>) {
                        #(#runs)*
                    }
                }
            };
        }
    }
}
