//! `derive(State)`: a shape, canonical bytes and a field-wise copy.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Ident, Member, Result, Type, parse_quote};

/// A variant is encoded as one byte.
const MAX_VARIANTS: usize = 256;

struct Field {
    member: Member,
    binding: Ident,
    ty: Type,
    through_serde: bool,
}

/// A struct, or one variant of an enum.
struct Record {
    path: TokenStream,
    name: String,
    fields: Vec<Field>,
}

pub(crate) fn derive(root: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    if let Some(attribute) = input.attrs.iter().find(|attribute| attribute.path().is_ident("state"))
    {
        let message = "`name` and `unsaved` are for `derive(Component)` and `derive(Resource)`";
        return Err(Error::new_spanned(attribute, message));
    }
    implement(root, &input)
}

pub(crate) fn implement(root: &TokenStream, input: &DeriveInput) -> Result<TokenStream> {
    let (records, methods) = match &input.data {
        Data::Struct(data) => {
            let record = Record::new(quote!(Self), &input.ident, &data.fields)?;
            let methods = struct_methods(root, &record);
            (vec![record], methods)
        }
        Data::Enum(data) if (1..=MAX_VARIANTS).contains(&data.variants.len()) => {
            let records = data.variants.iter().map(|variant| {
                let name = &variant.ident;
                Record::new(quote!(Self::#name), name, &variant.fields)
            });
            let records = records.collect::<Result<Vec<_>>>()?;
            let methods = enum_methods(root, &records);
            (records, methods)
        }
        Data::Enum(_) => {
            let message = format!("an enum in the state needs 1 to {MAX_VARIANTS} variants");
            return Err(Error::new_spanned(&input.ident, message));
        }
        Data::Union(_) => {
            let message = "a union has no canonical bytes; use an enum";
            return Err(Error::new_spanned(&input.ident, message));
        }
    };
    let name = &input.ident;
    let generics = bounded(&input.generics, &quote!(#root::State));
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let checks =
        records.iter().flat_map(|record| &record.fields).map(|f| f.check(root, name, &generics));
    let copies = records.iter().map(|record| {
        let (pattern, copy) = (record.pattern(), record.construct(|field| field.copy(root)));
        quote!(#pattern => #copy,)
    });
    Ok(quote! {
        #(#checks)*
        #[automatically_derived]
        impl #parameters #root::State for #name #arguments #conditions {
            #methods
            #[inline]
            fn copy_plain(&self) -> Self {
                match self { #(#copies)* }
            }
        }
    })
}

pub(crate) fn bounded(generics: &Generics, bound: &TokenStream) -> Generics {
    let mut bounded = generics.clone();
    for parameter in generics.type_params() {
        let name = &parameter.ident;
        bounded.make_where_clause().predicates.push(parse_quote!(#name: #bound));
    }
    bounded
}

fn struct_methods(root: &TokenStream, record: &Record) -> TokenStream {
    let (layout, shape, pattern) = (record.layout(root), record.shape(root), record.pattern());
    let encodes = record.fields.iter().map(|field| field.encode(root));
    let decoded = record.construct(|field| field.decode(root));
    quote! {
        const LAYOUT: #root::Layout = #layout;
        fn shape() -> #root::Shape { #shape }
        #[inline]
        fn encode(&self, __out: &mut impl #root::Sink) {
            let #pattern = self;
            #(#encodes)*
        }
        fn decode(__reader: &mut #root::Reader<'_>) -> ::core::result::Result<Self, #root::DecodeError> {
            ::core::result::Result::Ok(#decoded)
        }
    }
}

fn enum_methods(root: &TokenStream, records: &[Record]) -> TokenStream {
    let layouts = records.iter().map(|record| record.layout(root));
    let shapes = records.iter().map(|record| {
        let (name, shape) = (&record.name, record.shape(root));
        quote!((#name.into(), #shape))
    });
    let encodes = records.iter().zip(0..=u8::MAX).map(|(record, tag)| {
        let pattern = record.pattern();
        let encodes = record.fields.iter().map(|field| field.encode(root));
        quote!(#pattern => { #root::State::encode(&#tag, __out); #(#encodes)* })
    });
    let decodes = records.iter().zip(0..=u8::MAX).map(|(record, tag)| {
        let decoded = record.construct(|field| field.decode(root));
        quote!(#tag => ::core::result::Result::Ok(#decoded),)
    });
    quote! {
        const LAYOUT: #root::Layout = #root::Layout::of_variants(&[#(#layouts),*]);
        fn shape() -> #root::Shape { #root::Shape::Enum(::std::vec![#(#shapes),*]) }
        #[inline]
        fn encode(&self, __out: &mut impl #root::Sink) {
            match self { #(#encodes)* }
        }
        #[allow(unreachable_patterns)]
        fn decode(__reader: &mut #root::Reader<'_>) -> ::core::result::Result<Self, #root::DecodeError> {
            match <u8 as #root::State>::decode(__reader)? {
                #(#decodes)*
                _ => ::core::result::Result::Err(#root::DecodeError::Invalid("enum variant")),
            }
        }
    }
}

impl Record {
    fn new(path: TokenStream, name: &Ident, fields: &Fields) -> Result<Self> {
        let fields =
            fields.iter().zip(fields.members()).enumerate().map(|(at, (field, member))| {
                let binding = format_ident!("__field{at}", span = Span::call_site());
                Ok(Field {
                    member,
                    binding,
                    ty: field.ty.clone(),
                    through_serde: through_serde(field)?,
                })
            });
        Ok(Self { path, name: name.unraw().to_string(), fields: fields.collect::<Result<_>>()? })
    }

    fn construct(&self, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#path { #(#members: #values),* })
    }

    fn pattern(&self) -> TokenStream {
        self.construct(|field| field.binding.to_token_stream())
    }

    fn layout(&self, root: &TokenStream) -> TokenStream {
        let layouts = self.fields.iter().map(|field| field.item(root, quote!(LAYOUT)));
        quote!(#root::Layout::of_fields(&[#(#layouts),*]))
    }

    fn shape(&self, root: &TokenStream) -> TokenStream {
        let fields = self.fields.iter().map(|field| {
            let (name, shape) = (field.name(), field.item(root, quote!(shape)));
            quote!((#name.into(), #shape()))
        });
        quote!(#root::Shape::Struct(::std::vec![#(#fields),*]))
    }
}

impl Field {
    fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        }
    }

    /// The path of one of `State`'s items for this field's type.
    fn item(&self, root: &TokenStream, item: TokenStream) -> TokenStream {
        let ty = &self.ty;
        if self.through_serde {
            quote_spanned!(ty.span()=> #root::__private::Opaque::<#ty>::#item)
        } else {
            quote_spanned!(ty.span()=> <#ty as #root::State>::#item)
        }
    }

    fn encode(&self, root: &TokenStream) -> TokenStream {
        let (encode, binding) = (self.item(root, quote!(encode)), &self.binding);
        quote!(#encode(#binding, __out);)
    }

    fn decode(&self, root: &TokenStream) -> TokenStream {
        let decode = self.item(root, quote!(decode));
        quote!(#decode(__reader)?)
    }

    fn copy(&self, root: &TokenStream) -> TokenStream {
        let (copy, binding) = (self.item(root, quote!(copy_plain)), &self.binding);
        quote!(#copy(#binding))
    }

    /// For a type that looks like a known source of desyncs, a bound whose failure names the field
    /// and the fix. A game's own `Cell` meets the bound, so the guess can do no harm.
    fn check(&self, root: &TokenStream, owner: &Ident, generics: &Generics) -> Option<TokenStream> {
        let (fault, fix) = advice(self.ty.to_token_stream()).filter(|_| !self.through_serde)?;
        let message =
            format!("field `{}` of `{owner}` cannot be deterministic: {fault}", self.name());
        let (parameters, _, conditions) = generics.split_for_impl();
        let ty = &self.ty;
        Some(quote! {
            const _: () = {
                #[diagnostic::on_unimplemented(message = #message, label = #fix)]
                trait Deterministic {}
                #[diagnostic::do_not_recommend]
                impl<T: #root::State> Deterministic for T {}
                fn require<T: Deterministic>() {}
                #[allow(dead_code)]
                fn check #parameters () #conditions { require::<#ty>(); }
            };
        })
    }
}

fn advice(ty: TokenStream) -> Option<(&'static str, &'static str)> {
    ty.into_iter().find_map(|token| match token {
        proc_macro2::TokenTree::Group(group) => advice(group.stream()),
        token => match token.to_string().as_str() {
            "HashMap" => Some(("its order differs between runs", "use a `BTreeMap`")),
            "HashSet" => Some(("its order differs between runs", "use a `BTreeSet`")),
            "Instant" | "SystemTime" => {
                Some(("clocks differ between machines", "store a `Tick`, or count ticks"))
            }
            name if name.starts_with("Atomic")
                || ["Cell", "RefCell", "OnceCell", "OnceLock", "Mutex", "RwLock"]
                    .contains(&name) =>
            {
                Some((
                    "writes through it would escape the history and the checksum",
                    "store the value itself, and write it through `ViewMut` or `ResMut`",
                ))
            }
            _ => None,
        },
    })
}

fn through_serde(field: &syn::Field) -> Result<bool> {
    let mut found = false;
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|option| {
            found = option.path.is_ident("serde");
            if found { Ok(()) } else { Err(option.error("a field takes only `#[state(serde)]`")) }
        })?;
    }
    let ty = field.ty.to_token_stream().to_string();
    if found
        && ty
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| ["HashMap", "HashSet"].contains(&word))
    {
        let message = "serde writes a hash map in an order that differs between runs; use a `BTreeMap` or `BTreeSet`";
        return Err(Error::new_spanned(&field.ty, message));
    }
    Ok(found)
}
