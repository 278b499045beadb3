//! A query's parameters and lists, and `query!` outside a system.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, GenericArgument, Ident, Pat, PathArguments, Result, Token, Type};

use crate::group::{List, lists};

const MUTATING: [&str; 6] = ["ViewMut", "LookupMut", "ResMut", "Commands", "Edit", "Emit"];

pub(crate) struct Parameter {
    pattern: Pat,
    written: Type,
}

pub(crate) struct Signature {
    parameters: Vec<Parameter>,
    lists: Vec<List>,
}

/// Splits `a::Wrapper<T>` into `Wrapper` and `T`.
fn unwrap_type(ty: &Type) -> Option<(String, Option<&Type>)> {
    let segment = match ty {
        Type::Path(path) => path.path.segments.last()?,
        Type::Group(group) => return unwrap_type(&group.elem),
        _ => return None,
    };
    let argument = match &segment.arguments {
        PathArguments::AngleBracketed(list) => {
            list.args.iter().find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            })
        }
        _ => None,
    };
    Some((segment.ident.to_string(), argument))
}

fn text(ty: &Type) -> String {
    ty.to_token_stream().to_string().replace(' ', "")
}

impl Parameter {
    /// The handle's type without `Option` and `&`, whether it is optional, and how it is borrowed.
    fn parts(&self) -> (&Type, bool, Option<&syn::TypeReference>) {
        let (ty, optional) = match unwrap_type(&self.written) {
            Some((wrapper, Some(inner))) if wrapper == "Option" => (inner, true),
            _ => (&self.written, false),
        };
        match ty {
            Type::Reference(reference) => (&reference.elem, optional, Some(reference)),
            _ => (ty, optional, None),
        }
    }

    /// The type that the library hands out by value.
    fn handle(&self) -> TokenStream {
        match self.parts() {
            (ty, true, _) => quote_spanned!(ty.span()=> ::core::option::Option<#ty>),
            (ty, false, _) => ty.to_token_stream(),
        }
    }

    /// Turns the handle in `binding` into what the user's signature asks for.
    fn argument(&self, binding: &Ident) -> TokenStream {
        match self.parts() {
            (_, _, None) => quote!(#binding),
            (_, false, Some(reference)) if reference.mutability.is_some() => quote!(&mut #binding),
            (_, false, Some(_)) => quote!(&#binding),
            (_, true, Some(reference)) if reference.mutability.is_some() => {
                quote!(#binding.as_mut())
            }
            (_, true, Some(_)) => quote!(#binding.as_ref()),
        }
    }

    /// The stored type that it borrows, and whether mutably.
    fn borrow(&self) -> Option<(&Type, bool)> {
        let (wrapper, stored) = unwrap_type(self.parts().0)?;
        let kind = wrapper.strip_suffix("Mut");
        let borrows = ["View", "Lookup", "Res"].contains(&kind.unwrap_or(&wrapper));
        borrows.then_some((stored?, kind.is_some()))
    }

    /// The component that an entity must have to match.
    fn required(&self) -> Option<&Type> {
        let (ty, optional, _) = self.parts();
        let (wrapper, stored) = unwrap_type(ty)?;
        stored.filter(|_| !optional && ["View", "ViewMut"].contains(&wrapper.as_str()))
    }
}

impl Signature {
    /// Reads `pattern: Type, …` up to the end or a `|`.
    pub(crate) fn parameters(input: ParseStream) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        while !input.is_empty() && !input.peek(Token![|]) {
            let pattern = Pat::parse_single(input)?;
            if input.parse::<Token![:]>().is_err() {
                let message = "a query's parameter needs a type, such as `View<Position>`";
                return Err(Error::new_spanned(pattern, message));
            }
            parameters.push(Parameter { pattern, written: input.parse()? });
            if !input.is_empty() && !input.peek(Token![|]) {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(parameters)
    }

    /// Reads the lists that follow the parameters, and refuses what could never work.
    pub(crate) fn new(parameters: Vec<Parameter>, input: ParseStream) -> Result<Self> {
        let signature =
            Self { parameters, lists: lists(input, &["All", "None", "Changed", "Remove"])? };
        signature.check_borrows()?;
        signature.check_exclusions()?;
        Ok(signature)
    }

    // Types are compared as written. An alias gets past this, and is caught when the system is added.
    fn check_borrows(&self) -> Result<()> {
        let mut seen: Vec<(String, bool)> = Vec::new();
        for parameter in &self.parameters {
            let Some((stored, mutable)) = parameter.borrow() else { continue };
            let name = text(stored);
            if seen.iter().any(|(other, was_mutable)| *other == name && (mutable || *was_mutable)) {
                let message = format!(
                    "this query borrows `{name}` twice, and at least once mutably; to reach it on \
                     several entities, take one `LookupMut<{name}>` and the `Entity`"
                );
                return Err(Error::new_spanned(&parameter.written, message));
            }
            seen.push((name, mutable));
        }
        Ok(())
    }

    fn check_exclusions(&self) -> Result<()> {
        let (excluding, requiring): (Vec<&List>, Vec<&List>) =
            self.lists.iter().partition(|list| list.key == "None");
        let listed = requiring.iter().flat_map(|list| &list.types);
        let required: Vec<String> = self
            .parameters
            .iter()
            .filter_map(Parameter::required)
            .chain(listed)
            .map(text)
            .collect();
        let mut excluded = excluding.iter().flat_map(|list| &list.types);
        match excluded.find(|ty| required.contains(&text(ty))) {
            Some(ty) => {
                let message = format!(
                    "this query both needs and excludes `{}`, so it can match nothing",
                    text(ty)
                );
                Err(Error::new_spanned(ty, message))
            }
            None => Ok(()),
        }
    }

    /// The parameters as the user wrote them.
    pub(crate) fn written(&self) -> TokenStream {
        let each =
            self.parameters.iter().map(|Parameter { pattern, written }| quote!(#pattern: #written));
        quote!(#(#each),*)
    }

    /// The handles' types as nested pairs, so that there is no limit to their number.
    pub(crate) fn list(&self) -> TokenStream {
        self.parameters.iter().rev().fold(quote!(()), |rest, parameter| {
            let handle = parameter.handle();
            quote!((#handle, #rest))
        })
    }

    /// A closure that takes the nested pairs and calls `function`.
    pub(crate) fn adapter(&self, function: &Ident) -> TokenStream {
        let bindings: Vec<Ident> =
            (0..self.parameters.len()).map(|at| format_ident!("__handle{at}")).collect();
        let pattern =
            bindings.iter().rev().fold(quote!(()), |rest, name| quote!((mut #name, #rest)));
        let arguments =
            self.parameters.iter().zip(&bindings).map(|(each, name)| each.argument(name));
        quote!(#[inline(always)] #[allow(unused_mut)] |#pattern| #function(#(#arguments),*))
    }

    pub(crate) fn declaration(&self, root: &TokenStream, name: &str) -> TokenStream {
        let parameters = self.parameters.iter().map(|parameter| {
            let handle = parameter.handle();
            quote_spanned!(parameter.written.span()=> .parameter::<#handle>())
        });
        let filters = self.lists.iter().flat_map(|list| {
            let filter = Ident::new(&list.key.to_string().to_lowercase(), list.key.span());
            list.types.iter().map(move |ty| quote_spanned!(ty.span()=> .#filter::<#ty>()))
        });
        quote!(#root::__private::Declaration::new(#name) #(#parameters)* #(#filters)*)
    }

    fn only_reads(&self) -> bool {
        let mutates = |parameter: &Parameter| {
            let (ty, _, reference) = parameter.parts();
            reference.is_some_and(|reference| reference.mutability.is_some())
                || unwrap_type(ty).is_some_and(|(wrapper, _)| MUTATING.contains(&wrapper.as_str()))
        };
        !self.parameters.iter().any(mutates) && !self.lists.iter().any(|list| list.key == "Remove")
    }
}

pub(crate) fn expand_standalone(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream| {
        if input.peek(Token![fn]) {
            let message = "`query! { fn … }` belongs inside `system!`; elsewhere, write \
                           `query!(world, |parameters| { … })`";
            return Err(input.error(message));
        }
        let world: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        input.parse::<Token![|]>()?;
        let parameters = Signature::parameters(input)?;
        input.parse::<Token![|]>()?;
        let signature = Signature::new(parameters, input)?;
        let body: Block = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok((world, signature, body))
    };
    let (world, signature, body) = parse.parse2(input)?;
    if let Some(list) = signature.lists.iter().find(|list| list.key == "Changed") {
        let message =
            "`Changed` works only in a system, where the world remembers what the query has seen";
        return Err(Error::new(list.key.span(), message));
    }
    let method = if signature.only_reads() { quote!(__query) } else { quote!(__query_mut) };
    let function = Ident::new("__body", Span::mixed_site());
    let (written, list) = (signature.written(), signature.list());
    let (declaration, adapter) =
        (signature.declaration(root, "query!"), signature.adapter(&function));
    Ok(quote!({
        #[allow(unused_mut)]
        let mut #function = |#written| #body;
        (#world).#method::<#list>(#declaration, #adapter)
    }))
}
