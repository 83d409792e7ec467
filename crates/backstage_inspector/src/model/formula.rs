//! The arithmetic that a number field takes.

use std::f64::consts::{E, PI, TAU};

/// Deeper than anyone types, and shallow enough for the stack.
const DEEPEST: usize = 64;

/// What a formula can ask about the entity that it is worked out for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Turn {
    /// The entity's place among those that are edited.
    pub index: usize,
    pub count: usize,
    /// Keeps `R` from giving another number at each key press.
    pub seed: u64,
}

/// Works out what was typed into a field that held `old`. The error is the end of a sentence.
pub(crate) fn evaluate(text: &str, old: f64, turn: Turn) -> Result<f64, String> {
    let text = text.replace('−', "-").replace('×', "*").replace('÷', "/");
    let mut parser = Parser {
        rest: &text,
        turn,
        random: fastrand::Rng::with_seed(turn.seed.wrapping_add(turn.index as u64)),
        depth: 0,
        calls: 0,
    };
    let relative = ["+=", "-=", "*=", "/="]
        .into_iter()
        .find(|it| parser.eat(it));
    let value = parser.sum()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.unexpected());
    }
    let value = match relative {
        Some("+=") => old + value,
        Some("-=") => old - value,
        Some("*=") => old * value,
        Some(_) => old / value,
        None => value,
    };
    Some(value)
        .filter(|it| it.is_finite())
        .ok_or_else(|| "it gives no finite number".to_owned())
}

struct Parser<'a> {
    rest: &'a str,
    turn: Turn,
    random: fastrand::Rng,
    depth: usize,
    /// How many calls it is inside. There a comma separates arguments; elsewhere it is a decimal point.
    calls: usize,
}

type Worked = Result<f64, String>;

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    fn unexpected(&self) -> String {
        match self.rest.trim().chars().next() {
            Some(found) => format!("`{found}` is out of place"),
            None => "it ends too soon".to_owned(),
        }
    }

    fn close(&mut self) -> Result<(), String> {
        self.eat(")").then_some(()).ok_or_else(|| self.unexpected())
    }

    fn sum(&mut self) -> Worked {
        let mut value = self.product()?;
        loop {
            match ["+", "-"].into_iter().find(|it| self.eat(it)) {
                Some("+") => value += self.product()?,
                Some(_) => value -= self.product()?,
                None => return Ok(value),
            }
        }
    }

    fn product(&mut self) -> Worked {
        let mut value = self.signed()?;
        loop {
            match ["*", "/", "%"].into_iter().find(|it| self.eat(it)) {
                Some("*") => value *= self.signed()?,
                Some("/") => value /= self.signed()?,
                Some(_) => value %= self.signed()?,
                None => return Ok(value),
            }
        }
    }

    fn signed(&mut self) -> Worked {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err("it is nested too deep".to_owned());
        }
        let value = match ["-", "+"].into_iter().find(|it| self.eat(it)) {
            Some("-") => -self.signed()?,
            Some(_) => self.signed()?,
            None => match (self.operand()?, self.eat("^")) {
                (base, true) => base.powf(self.signed()?),
                (value, false) => value,
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn operand(&mut self) -> Worked {
        if self.eat("(") {
            let value = self.sum()?;
            return self.close().map(|()| value);
        }
        self.rest = self.rest.trim_start();
        match self.take_while(char::is_alphabetic) {
            "" => self.number(),
            name => self.named(name),
        }
    }

    fn number(&mut self) -> Worked {
        let takes_comma = self.calls == 0;
        let typed = self.take_while(|it| {
            it.is_ascii_digit() || matches!(it, '.' | '_') || (takes_comma && it == ',')
        });
        if typed.is_empty() {
            return Err(self.unexpected());
        }
        if let Some((whole, decimals)) = typed.split_once(',')
            && decimals.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
        {
            return Err(format!("write {whole}{decimals} or {whole}.{decimals}"));
        }
        let mut digits = typed.replace(',', ".").replace('_', "");
        if let Some(after) = self.rest.strip_prefix(['e', 'E']) {
            let unsigned = after.strip_prefix(['-', '+']).unwrap_or(after);
            let beyond = unsigned.trim_start_matches(|it: char| it.is_ascii_digit());
            if beyond.len() < unsigned.len() {
                digits += &self.rest[..self.rest.len() - beyond.len()];
                self.rest = beyond;
            }
        }
        digits
            .parse()
            .map_err(|_| format!("`{typed}` has more than one decimal point, or no digit"))
    }

    fn named(&mut self, name: &str) -> Worked {
        let mut arguments = Vec::new();
        if self.eat("(") {
            self.calls += 1;
            arguments.push(self.sum()?);
            while self.eat(",") || self.eat(";") {
                arguments.push(self.sum()?);
            }
            self.calls -= 1;
            self.close()?;
        }
        let Turn { index, count, .. } = self.turn;
        Ok(match (name.to_lowercase().as_str(), &arguments[..]) {
            ("pi" | "π", []) => PI,
            ("tau", []) => TAU,
            ("e", []) => E,
            ("sqrt", [it]) => it.sqrt(),
            ("abs", [it]) => it.abs(),
            ("floor", [it]) => it.floor(),
            ("ceil", [it]) => it.ceil(),
            ("round", [it]) => it.round(),
            ("sin", [it]) => it.sin(),
            ("cos", [it]) => it.cos(),
            ("tan", [it]) => it.tan(),
            ("min", [a, b]) => a.min(*b),
            ("max", [a, b]) => a.max(*b),
            ("l", [from, to]) => {
                from + (to - from) * index as f64 / count.saturating_sub(1).max(1) as f64
            }
            ("r", [from, to]) => from + (to - from) * self.random.f64(),
            (_, []) => return Err(format!("`{name}` is unknown")),
            (_, given) => {
                return Err(format!(
                    "no function `{name}` takes {} numbers",
                    given.len()
                ));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Worked {
        let (index, count, seed) = (1, 5, 7);
        evaluate(text, 10.0, Turn { index, count, seed })
    }

    #[test]
    fn arithmetic_follows_the_usual_order() {
        for (text, value) in [
            ("1/2", 0.5),
            (" 2 + 3*4 ", 14.0),
            ("(2+3)×4", 20.0),
            ("−2^2", -4.0),
            ("2^-1", 0.5),
            ("2^3^2", 512.0),
            ("10-3-2", 5.0),
            ("7 % 4", 3.0),
            ("2,5", 2.5),
            ("0,125", 0.125),
            ("1_000", 1000.0),
            ("1.5e-1", 0.15),
            ("max(1,2) + SQRT(16)", 6.0),
            ("tau/pi", 2.0),
            ("+= 2*3", 16.0),
            ("/=4", 2.5),
            ("L(0,8)", 2.0),
        ] {
            assert_eq!(of(text), Ok(value), "{text}");
        }
        assert!((3.0..4.0).contains(&of("R(3,4)").unwrap()));
    }

    #[test]
    fn nonsense_and_what_is_ambiguous_are_refused() {
        let deep = "(".repeat(100_000);
        for text in [
            "", "2+", "(1", "1)", "1/0", "NaN", "inf", "1.2.3", "1 000", "1,000.5", "sqrt(-1)",
            "min(1)", "1e999", "é", &deep,
        ] {
            assert!(of(text).is_err(), "{text}");
        }
        assert_eq!(of("1,500"), Err("write 1500 or 1.500".into()));
    }
}
