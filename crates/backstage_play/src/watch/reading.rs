//! What a watch makes of a value of any type.

use std::hash::{DefaultHasher, Hash, Hasher};

use backstage_scene::reflection::as_handle;
use bevy::{ecs::change_detection::Tick, prelude::*, reflect::ReflectRef};

/// How many numbers of one field are plotted.
pub const MOST_PLOTTED: usize = 4;
const MOST_NUMBERS: usize = 256;
const MOST_WORDS: usize = 12;
const MOST_CHARACTERS: usize = 80;
/// With more parts than this, a value is read only when its change tick has moved.
const MANY_PARTS: usize = 64;

#[derive(Clone, Debug)]
enum Word {
    Number(f64),
    Text(String),
}

/// A field's value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// Its first 256 numbers. A flag counts as 0 or 1, and a variant as its index.
    pub numbers: Vec<f64>,
    /// Whether any of its numbers is NaN.
    pub has_nan: bool,
    /// How many are NaN, and how many infinite.
    pub(super) odd: [usize; 2],
    pub(super) least: f64,
    pub(super) most: f64,
    pub(super) hash: u64,
    words: Vec<Word>,
    parts: usize,
}

fn number_in(value: &dyn PartialReflect) -> Option<f64> {
    macro_rules! first_of {
        ($($kind:ty)*) => { None$(.or_else(|| value.try_downcast_ref::<$kind>().map(|it| *it as f64)))* };
    }
    (value.try_downcast_ref::<f64>().copied())
        .or_else(|| first_of!(f32 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize))
        .or_else(|| {
            value
                .try_downcast_ref()
                .map(std::time::Duration::as_secs_f64)
        })
}

impl Reading {
    fn empty() -> Self {
        Self {
            numbers: Vec::new(),
            has_nan: false,
            odd: [0; 2],
            least: f64::INFINITY,
            most: f64::NEG_INFINITY,
            hash: 0,
            words: Vec::new(),
            parts: 0,
        }
    }

    pub(super) fn of(value: &dyn PartialReflect) -> Self {
        let (mut reading, mut hasher) = (Self::empty(), DefaultHasher::new());
        reading.walk(value, &mut hasher);
        reading.hash = hasher.finish();
        reading
    }

    /// For a value without reflection, which counts as changed whenever it is written.
    pub(super) fn unseen(changed: Tick) -> Self {
        Self {
            hash: changed.get().into(),
            words: vec![Word::Text("a value without Reflect".into())],
            ..Self::empty()
        }
    }

    pub(super) fn is_large(&self) -> bool {
        self.parts > MANY_PARTS
    }

    /// Its first parts, for people.
    pub fn text(&self) -> String {
        let words = self.words.iter().map(|word| match word {
            Word::Number(it) if *it != 0.0 && !(1e-3..1e12).contains(&it.abs()) => {
                format!("{it:.2e}")
            }
            Word::Number(it) => ((it * 1e3).round() / 1e3).to_string(),
            Word::Text(it) => it.clone(),
        });
        let rest = (self.words.len() == MOST_WORDS && self.parts > MOST_WORDS).then(|| "…".into());
        Vec::from_iter(words.chain(rest)).join(", ")
    }

    fn add_number(&mut self, number: f64, hasher: &mut DefaultHasher) {
        number.to_bits().hash(hasher);
        self.has_nan |= number.is_nan();
        self.odd[0] += usize::from(number.is_nan());
        self.odd[1] += usize::from(number.is_infinite());
        (self.least, self.most) = (self.least.min(number), self.most.max(number));
        if self.numbers.len() < MOST_NUMBERS {
            self.numbers.push(number);
        }
    }

    fn add_word(&mut self, word: impl FnOnce() -> Word) {
        self.parts += 1;
        if self.words.len() < MOST_WORDS {
            self.words.push(word());
        }
    }

    fn add_text(&mut self, text: &str, hasher: &mut DefaultHasher) {
        text.hash(hasher);
        self.add_word(|| Word::Text(text.chars().take(MOST_CHARACTERS).collect()));
    }

    fn walk(&mut self, value: &dyn PartialReflect, hasher: &mut DefaultHasher) {
        let mut walk = |part| self.walk(part, hasher);
        match value.reflect_ref() {
            ReflectRef::Struct(it) => it.iter_fields().for_each(walk),
            ReflectRef::TupleStruct(it) => it.iter_fields().for_each(walk),
            ReflectRef::Tuple(it) => it.iter_fields().for_each(walk),
            ReflectRef::Array(it) => it.iter().for_each(walk),
            ReflectRef::List(it) => it.iter().for_each(walk),
            ReflectRef::Set(it) => it.iter().for_each(walk),
            ReflectRef::Map(it) => it.iter().flat_map(<[_; 2]>::from).for_each(&mut walk),
            ReflectRef::Enum(_) if let Some(handle) = as_handle(value) => {
                let name = handle.path().map(ToString::to_string);
                self.add_text(&name.unwrap_or_else(|| handle.id().to_string()), hasher);
            }
            ReflectRef::Enum(it) => {
                self.add_text(it.variant_name(), hasher);
                if it.field_len() == 0 {
                    self.add_number(it.variant_index() as f64, hasher);
                }
                it.iter_fields()
                    .for_each(|it| self.walk(it.value(), hasher));
            }
            _ if let Some(number) = number_in(value) => {
                // An integer can have more digits than an `f64`.
                value.reflect_hash().hash(hasher);
                self.add_number(number, hasher);
                self.add_word(|| Word::Number(number));
            }
            _ => {
                if let Some(flag) = value.try_downcast_ref::<bool>() {
                    self.add_number(u8::from(*flag).into(), hasher);
                }
                self.add_text(&format!("{value:?}"), hasher);
            }
        }
    }
}
