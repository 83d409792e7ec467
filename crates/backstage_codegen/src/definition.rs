//! What the source of a struct or an enum says that its reflection does not.

use syn::{Attribute, Fields, GenericArgument, PathArguments, Type, Visibility};

/// What generated code may do with a type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Definition {
    /// A path that leads to it from where the code is included.
    pub path: Option<String>,
    /// The fields that cannot be set, or the variants that cannot be made.
    pub hidden: Vec<String>,
    /// The fields that reflection does not see, and fills with their defaults.
    pub ignored: Vec<String>,
    /// Whether a struct cannot be written as a literal.
    pub is_closed: bool,
    /// What the schema has to agree with. The engine's types have none.
    pub outline: Option<Outline>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    /// Each variant, and each field as `Variant.field`, with the words of its type.
    pub members: Vec<(String, Vec<String>)>,
    pub derives: Vec<String>,
    pub reflects: Vec<String>,
    /// It is generic, or some of it is only in some builds.
    pub varies: bool,
}

pub(crate) fn words(text: &str) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

pub(crate) fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|it| it.path().is_ident(name))
}

/// The words in each attribute of this name, also where that is inside a `cfg_attr`.
pub(crate) fn words_in(attributes: &[Attribute], name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for list in attributes
        .iter()
        .filter_map(|it| it.meta.require_list().ok())
    {
        let inner = words(&list.tokens.to_string());
        if list.path.is_ident(name)
            || list.path.is_ident("cfg_attr") && inner.iter().any(|it| it == name)
        {
            found.extend(inner);
        }
    }
    found
}

/// `Vec<Option<std::time::Duration>>` as `Vec`, `Option` and `Duration`.
fn type_words(ty: &Type, found: &mut Vec<String>) {
    match ty {
        Type::Path(path) if let Some(last) = path.path.segments.last() => {
            found.push(last.ident.to_string());
            if let PathArguments::AngleBracketed(list) = &last.arguments {
                for argument in &list.args {
                    if let GenericArgument::Type(ty) = argument {
                        type_words(ty, found);
                    }
                }
            }
        }
        Type::Tuple(tuple) => tuple.elems.iter().for_each(|it| type_words(it, found)),
        Type::Array(array) => {
            type_words(&array.elem, found);
            if let syn::Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Int(length),
                ..
            }) = &array.len
            {
                found.push(length.base10_digits().to_owned());
            }
        }
        Type::Slice(slice) => type_words(&slice.elem, found),
        Type::Reference(reference) => type_words(&reference.elem, found),
        _ => found.push("?".to_owned()),
    }
}

pub(crate) fn plain(ident: &syn::Ident) -> String {
    ident.to_string().trim_start_matches("r#").to_owned()
}

impl Definition {
    fn new(attributes: &[Attribute], generics: &syn::Generics) -> (Self, Outline) {
        let outline = Outline {
            members: Vec::new(),
            derives: words_in(attributes, "derive"),
            reflects: words_in(attributes, "reflect"),
            varies: !generics.params.is_empty() || has(attributes, "cfg"),
        };
        (Self::default(), outline)
    }

    /// Adds fields to an outline. Returns the ignored ones, and whether a literal cannot stand for them.
    fn add_fields(outline: &mut Outline, prefix: &str, fields: &Fields) -> (Vec<String>, bool) {
        let (mut ignored, mut is_closed) = (Vec::new(), false);
        for (index, field) in fields.iter().enumerate() {
            let name = field
                .ident
                .as_ref()
                .map_or_else(|| index.to_string(), plain);
            let options = words_in(&field.attrs, "reflect");
            let has_option = |name: &str| options.iter().any(|it| it == name);
            outline.varies |= has(&field.attrs, "cfg");
            is_closed |= has(&field.attrs, "cfg") || has_option("remote");
            if has_option("ignore") {
                is_closed |= field.ident.is_none() || has_option("default");
                ignored.push(name);
            } else {
                let mut words = Vec::new();
                type_words(&field.ty, &mut words);
                outline.members.push((format!("{prefix}{name}"), words));
            }
        }
        (ignored, is_closed)
    }

    pub fn of_struct(
        item: &syn::ItemStruct,
        is_local: bool,
        is_visible: impl Fn(&Visibility) -> bool,
    ) -> Self {
        let (mut own, mut outline) = Self::new(&item.attrs, &item.generics);
        (own.ignored, own.is_closed) = Self::add_fields(&mut outline, "", &item.fields);
        for (index, field) in item
            .fields
            .iter()
            .enumerate()
            .filter(|it| !is_visible(&it.1.vis))
        {
            own.hidden.push(
                field
                    .ident
                    .as_ref()
                    .map_or_else(|| index.to_string(), plain),
            );
        }
        own.is_closed |=
            !own.hidden.is_empty() || (!is_local && has(&item.attrs, "non_exhaustive"));
        Self {
            outline: Some(outline),
            ..own
        }
    }

    pub fn of_enum(item: &syn::ItemEnum, is_local: bool) -> Self {
        let (mut own, mut outline) = Self::new(&item.attrs, &item.generics);
        for variant in &item.variants {
            let name = plain(&variant.ident);
            outline.members.push((name.clone(), Vec::new()));
            outline.varies |= has(&variant.attrs, "cfg");
            let (ignored, is_closed) =
                Self::add_fields(&mut outline, &format!("{name}."), &variant.fields);
            if is_closed
                || !ignored.is_empty()
                || (!is_local && has(&variant.attrs, "non_exhaustive"))
            {
                own.hidden.push(name);
            }
        }
        Self {
            outline: Some(outline),
            ..own
        }
    }
}
