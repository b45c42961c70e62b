//! Reading expressions, and the names in them.

use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::Expression;
use crate::problem::input::model::{self, Description};
use crate::problem::input::number::Operator;
use crate::support::text;

const LEVELS: [&[(char, Operator)]; 2] = [
    &[('+', Operator::Add), ('-', Operator::Subtract)],
    &[
        ('*', Operator::Multiply),
        ('/', Operator::Divide),
        ('%', Operator::Remainder),
    ],
];

impl Description {
    /// The id of the variable that `token` names. A string's name gives the variable of its length,
    /// and `A_i` means the same as `A`.
    pub(super) fn named(&self, token: &Lexeme) -> ParseResult<usize> {
        let names = || self.variables.iter().map(|variable| &*variable.name);
        let find = |name: &str| {
            let all = (0..self.variables.len()).filter(|&id| self.variables[id].name == name);
            all.min_by_key(|&id| {
                self.current_shape.is_none() || self.shape_of(id) != self.current_shape
            })
        };
        let found = find(token.text).or_else(|| find(token.text.strip_suffix("_i")?));
        found.ok_or_else(|| {
            let in_other_case = names().find(|name| name.eq_ignore_ascii_case(token.text));
            let help = match in_other_case.or_else(|| text::nearest(token.text, names())) {
                _ if token.text.ends_with('_') => {
                    "a rule is about every value of a list, by its name alone".into()
                }
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "name it on a line of the layout, before any count that uses it".into(),
            };
            let message = format!("there is no value called `{}` so far", token.text);
            ParseError::new(token.at.clone(), message, help)
        })
    }

    pub(super) fn expression(&self, line: &mut Line) -> ParseResult<Expression> {
        self.level(line, 0)
    }

    fn level(&self, line: &mut Line, level: usize) -> ParseResult<Expression> {
        let Some(operators) = LEVELS.get(level) else {
            return self.power(line);
        };
        let first = line.next;
        let mut left = self.level(line, level + 1)?;
        while let Some((_, operator)) = operators.iter().find(|(sign, _)| line.skip_sign(*sign)) {
            let right = self.level(line, level + 1)?;
            if *operator == Operator::Divide && !(left.is_whole() && right.is_whole()) {
                let message = "`/` divides whole numbers, and rounds down";
                return Err(ParseError::new(
                    line.since(first),
                    message,
                    "multiply, as by 0.5",
                ));
            }
            left = combine(left, *operator, right, line, first)?;
        }
        Ok(left)
    }

    fn power(&self, line: &mut Line) -> ParseResult<Expression> {
        let first = line.next;
        if line.skip_sign('-') {
            let negated = self.power(line)?;
            return combine(
                Expression::whole(0),
                Operator::Subtract,
                negated,
                line,
                first,
            );
        }
        let base = self.atom(line)?;
        let base = if line.skip_sign('^') {
            combine(base, Operator::Power, self.exponent(line)?, line, first)?
        } else {
            base
        };
        let last = &line.tokens[line.next - 1];
        let is_factor = |next: &Lexeme| {
            let is_after_number =
                next.kind == LexemeKind::Word && matches!(last.kind, LexemeKind::Number(_));
            next.at.start == last.at.end && (is_after_number || next.kind == LexemeKind::Sign('('))
        };
        if line.peek().is_some_and(is_factor) {
            // `2N`, `N(N-1)`
            combine(base, Operator::Multiply, self.power(line)?, line, first)
        } else {
            Ok(base)
        }
    }

    /// Reads an exponent. It ends before an implicit factor, so that `10^5N` is `10^5 * N`.
    fn exponent(&self, line: &mut Line) -> ParseResult<Expression> {
        let first = line.next;
        let base = self.atom(line)?;
        if line.skip_sign('^') {
            combine(base, Operator::Power, self.exponent(line)?, line, first)
        } else {
            Ok(base)
        }
    }

    fn atom(&self, line: &mut Line) -> ParseResult<Expression> {
        if let Some(LexemeKind::Number(number)) = line.peek().map(|token| token.kind) {
            line.next += 1;
            return Ok(Expression::Number(number));
        }
        for (opener, closer) in [('(', ')'), ('{', '}')] {
            if line.skip_sign(opener) {
                let inner = self.expression(line)?;
                return line.close(closer).map(|()| inner);
            }
        }
        if line.skip_sign('|') {
            let string = line.peek().and_then(|token| self.named(token).ok());
            let inner = match string.filter(|&id| self.is_string(id)) {
                Some(length) => {
                    line.next += 1;
                    self.reference(length)
                }
                None => Expression::Absolute(Box::new(self.expression(line)?)),
            };
            return line.close('|').map(|()| inner);
        }
        let help = "use numbers like 12 or 1e-6, names, + - * / % ^, min, max, ( ) and |S|";
        let token = line
            .take(LexemeKind::Word)
            .ok_or_else(|| line.expected("a value", help))?;
        for (name, operator) in [("min", Operator::Least), ("max", Operator::Greatest)] {
            if token.is_any_of(&[name]) && line.skip_sign('(') {
                return self.extreme(operator, line);
            }
        }
        let id = match self.named(&token) {
            Err(_) if token.text == "i" => return Ok(Expression::Position),
            found => found?,
        };
        if self.is_string(id) {
            let message = format!("`{}` is a string, not a number", token.text);
            let help = format!("its length is |{}|", token.text);
            return Err(ParseError::new(token.at, message, help));
        }
        if matches!(self.variables[id].kind, model::ValueKind::Word { .. }) {
            let message = format!("`{}` is a word, not a number", token.text);
            return Err(ParseError::new(
                token.at,
                message,
                "narrow it with `is one of`, or use `count of`",
            ));
        }
        if line.skip_sign('[') && !(line.skip_word(&["i"]) && line.skip_sign(']')) {
            let help = "a rule holds for every value of a list; a validator program can say more";
            return Err(line.expected("`i]`", help));
        }
        Ok(self.reference(id))
    }

    /// Reads the arguments that follow `min(` or `max(`.
    fn extreme(&self, operator: Operator, line: &mut Line) -> ParseResult<Expression> {
        let first = line.next;
        let mut extreme = self.expression(line)?;
        // `min(100,200)` reads as one number.
        if line
            .peek()
            .is_none_or(|token| token.kind != LexemeKind::Sign(','))
        {
            return Err(line.expected("`,`", "give two or more values, like min(N, 100)"));
        }
        while line.skip_sign(',') {
            extreme = combine(extreme, operator, self.expression(line)?, line, first)?;
        }
        line.close(')').map(|()| extreme)
    }

    pub(super) fn is_string(&self, id: usize) -> bool {
        self.variables[id].kind == model::ValueKind::Length
    }

    /// Refuses an expression that has no single value in a row of `list`.
    pub(super) fn require_visible(
        &self,
        expression: &Expression,
        list: Option<usize>,
        at: std::ops::Range<usize>,
    ) -> ParseResult<()> {
        if let Some(hidden) = expression
            .variables()
            .find(|&id| !self.is_visible(id, list))
        {
            let name = &self.variables[hidden].name;
            let message = format!("`{name}` is in another list, so it has no single value here");
            let help = "refer to values of the same row, outside it, or in an earlier list of the same length; \
                        a validator program can say more";
            return Err(ParseError::new(at, message, help));
        }
        if expression.uses_position() && self.counted_list(list).is_none() {
            let message = "`i` is the position in a list, and this is not in one";
            return Err(ParseError::new(at, message, "use a name from the layout"));
        }
        Ok(())
    }
}

fn combine(
    left: Expression,
    operator: Operator,
    right: Expression,
    line: &Line,
    first: usize,
) -> ParseResult<Expression> {
    let is_constant = left.constant().is_some() && right.constant().is_some();
    let combined = left.with(operator, right);
    if is_constant && combined.constant().is_none() {
        let help = "keep below 10^38, do not divide by 0, and write a small number like 1e-6";
        return Err(ParseError::new(
            line.since(first),
            "cannot work this out",
            help,
        ));
    }
    Ok(combined)
}
