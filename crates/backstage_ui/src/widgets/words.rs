//! Names from code, as people read them.

/// `move_speed` as "Move speed", and `PointLight` as "Point light". Type parameters are dropped.
pub fn sentence(name: &str) -> String {
    let name = name.trim_start_matches("r#");
    let letters: Vec<char> = name.split('<').next().unwrap_or_default().chars().collect();
    let mut words = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let (before, after) = (
            index.checked_sub(1).map(|it| letters[it]),
            letters.get(index + 1),
        );
        let starts_word = letter.is_uppercase() && after.is_some_and(|it| it.is_lowercase());
        let is_dimension = matches!((letter, after), ('2' | '3', Some('d')));
        let follows_word = before.is_some_and(|it| {
            it != '_'
                && (starts_word || (it.is_lowercase() && (letter.is_uppercase() || is_dimension)))
        });
        if !words.is_empty() && (letter == '_' || follows_word) {
            words.push(' ');
        }
        match letter {
            '_' => {}
            'd' if matches!(before, Some('2' | '3'))
                && after.is_none_or(|it| !it.is_lowercase()) =>
            {
                words.push('D')
            }
            _ if words.is_empty() => words.extend(letter.to_uppercase()),
            _ if starts_word => words.extend(letter.to_lowercase()),
            _ => words.push(letter),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_sentences() {
        for (name, words) in [
            ("move_speed", "Move speed"),
            ("PointLight", "Point light"),
            ("MeshMaterial3d<StandardMaterial>", "Mesh material 3D"),
            ("HUDRoot", "HUD root"),
            ("ZIndex", "Z index"),
            ("_größe", "Größe"),
        ] {
            assert_eq!(sentence(name), words);
        }
    }
}
