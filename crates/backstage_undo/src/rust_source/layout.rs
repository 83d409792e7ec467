//! Lays source out in lines, much as rustfmt would.

/// The longest list that stays in one line.
const WIDTH: usize = 64;

/// One entry of a list between brackets.
#[derive(Clone)]
pub(super) enum Item {
    Code(String),
    /// Any text at all.
    Comment(String),
    /// The `..default()` that ends a struct.
    Rest,
}

/// A line comment that no text can break out of.
pub(super) fn comment(text: &str) -> String {
    let mut line = String::from("// ");
    for letter in text.chars() {
        // The compiler refuses a comment with a mark that turns the direction of the text.
        let is_unsafe = matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if is_unsafe || letter.is_control() {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    line
}

/// A list with one item to a line.
pub(super) fn tall(open: &str, items: &[Item], close: &str) -> String {
    let mut text = format!("{open}\n");
    for item in items {
        let lines = match item {
            // Literals are escaped, so every line break is one of the layout's.
            Item::Code(code) => format!("{},", code.replace('\n', "\n    ")),
            Item::Comment(words) => comment(words),
            Item::Rest => "..default()".into(),
        };
        text += &format!("    {lines}\n");
    }
    text + close
}

/// A list in one line if it fits.
pub(super) fn fitted(open: &str, items: &[Item], close: &str) -> String {
    let short = items.iter().map(|item| match item {
        Item::Code(code) => (!code.contains('\n')).then_some(code.as_str()),
        Item::Comment(_) => None,
        Item::Rest => Some("..default()"),
    });
    let line = short.collect::<Option<Vec<_>>>().map(|it| it.join(", "));
    match (line.filter(|it| it.len() <= WIDTH), items) {
        (Some(line), _) if close == "}" => format!("{open} {line} }}"),
        (Some(line), _) => format!("{open}{line}{close}"),
        (None, [Item::Code(only)]) if close == ")" => format!("{open}{only})"),
        (None, _) => tall(open, items, close),
    }
}

/// A call of a function, or the literal of a tuple struct.
pub(super) fn call(function: &str, arguments: impl IntoIterator<Item = String>) -> String {
    let arguments: Vec<_> = arguments.into_iter().map(Item::Code).collect();
    fitted(&format!("{function}("), &arguments, ")")
}
