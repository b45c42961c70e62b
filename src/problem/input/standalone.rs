//! Translating a description into a validator in C, for tools that cannot read descriptions.

use super::expression::{Expression, Relation};
use super::model::{Description, LayoutNode, ListKind, ValueKind};
use super::number::{Number, Operator};

const LIBRARY: &str = include_str!("standalone.c");

impl Description {
    /// The source of a C validator. If its argument names one of `groups`, the validator applies
    /// that group's narrower description.
    pub fn as_c_validator(&self, groups: &[(String, &Self)]) -> String {
        let mut program = LIBRARY.to_owned();
        let mut choice = String::new();
        for (index, (name, narrowed)) in groups.iter().enumerate() {
            program += &narrowed.function(&format!("read_group_{index}"));
            choice += &format!(
                "    if (!strcmp(group, {})) read_group_{index}(); else\n",
                quoted(name)
            );
        }
        program += &self.function("read_any");
        program
            + &format!(
                "\nvoid read_input(const char *group) {{\n    (void)group;\n{choice}    read_any();\n}}\n"
            )
    }

    fn function(&self, name: &str) -> String {
        let mut lines = Vec::new();
        for (id, variable) in self.variables.iter().enumerate() {
            lines.push(format!(
                "long long v{id} = 0; (void)v{id}; /* {} */",
                variable.name
            ));
            lines.extend(variable.is_kept.then(|| format!("Pairs kept{id} = {{0}};")));
        }
        lines.extend((0..self.uniques.len()).map(|index| format!("Texts unique{index} = {{0}};")));
        lines.extend((0..self.sums.len()).map(|sum| format!("Number sum{sum} = {{0, 0}};")));
        self.nodes(&self.layout, &mut lines);
        let mut depth = 1;
        let indented = lines.iter().map(|line| {
            depth -= usize::from(line.starts_with('}'));
            let indented = format!("{}{line}\n", "    ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
            indented
        });
        format!(
            "\nvoid {name}(void) {{\n{}}}\n",
            String::from_iter(indented)
        )
    }

    fn nodes(&self, nodes: &[LayoutNode], lines: &mut Vec<String>) {
        for node in nodes {
            match *node {
                LayoutNode::Value(id) => self.value(id, lines),
                LayoutNode::List(id) => self.list(id, lines),
                LayoutNode::Literal(ref word) => {
                    lines.push(format!("read_word({0}, {0});", quoted(format!("{word} "))))
                }
                LayoutNode::EndOfLine => lines.push("end_line();".into()),
            }
        }
    }

    fn value(&self, id: usize, lines: &mut Vec<String>) {
        let variable = &self.variables[id];
        let list = self.counted_list(variable.list);
        let name = quoted(&variable.name);
        let reading = match &variable.kind {
            ValueKind::Integer => format!("read_number(0, 0, {name})"),
            ValueKind::Float {
                places,
                may_have_fewer,
            } => format!(
                "read_number({places}, {}, {name})",
                u8::from(*may_have_fewer)
            ),
            ValueKind::Length => format!("start_text({}, {name})", u8::from(self.has_spaces(id))),
            ValueKind::Letter { alphabet } => {
                let list = variable.list.unwrap_or_default();
                format!(
                    "read_letter({}, row{list} == 1 || row{list} == rows{list}, \"a letter of \" {name})",
                    quoted(alphabet)
                )
            }
            ValueKind::Word { words } => {
                format!("read_word({}, {name})", quoted(words.join(" ") + " "))
            }
            // The list counts its rows, and then checks the rules.
            ValueKind::Unwritten => return,
        };
        if let Some(list) = list.filter(|_| variable.is_sorted) {
            lines.push(format!("long long before{id} = v{id};"));
            lines.push(format!("v{id} = {reading};"));
            lines.push(format!(
                "require(row{list} == 1 || before{id} <= v{id}, {name} \" to be sorted\");"
            ));
        } else {
            lines.push(format!("v{id} = {reading};"));
        }
        self.rules(id, lines);
        self.add_to_lists(id, lines);
    }

    fn rules(&self, id: usize, lines: &mut Vec<String>) {
        let variable = &self.variables[id];
        let list = self.counted_list(variable.list);
        let grid = variable
            .list
            .and_then(|columns| Some((columns, self.lists[columns].parent?)));
        if let Some((matrix, (columns, rows))) = variable.matrix.zip(grid) {
            let [column, row, size] = [
                format!("row{columns}"),
                format!("row{rows}"),
                format!("rows{rows}"),
            ];
            if matrix.is_symmetric {
                let mirror = format!(
                    "kept{id}.items[kept{id}.count - ({row} - {column}) * ({size} - 1)].first"
                );
                lines.push(format!(
                    "if ({column} < {row}) require(v{id} == {mirror}, \"a symmetric grid\"); else"
                ));
            }
            if let Some(value) = matrix.diagonal {
                lines.push(format!("if ({column} == {row}) require(v{id} == {value}LL, \"another value on the diagonal\"); else"));
            }
            lines.push("{".into());
        }
        for rule in &variable.rules {
            let relation = relation_code(rule.relation);
            let [left, right] = [&rule.left, &rule.right].map(|side| code(side, list));
            lines.push(format!(
                "require(compare({left}, {right}) {relation} 0, {});",
                quoted(&*rule.written)
            ));
        }
        lines.extend(variable.matrix.map(|_| "}".into()));
    }

    /// Records a value for the rules on whole lists.
    fn add_to_lists(&self, id: usize, lines: &mut Vec<String>) {
        let variable = &self.variables[id];
        let list = self.counted_list(variable.list);
        for (index, sum) in self
            .sums
            .iter()
            .enumerate()
            .filter(|(_, sum)| sum.variable == id)
        {
            lines.push(format!(
                "sum{index} = add(sum{index}, {});",
                code(&sum.term, list)
            ));
            lines.extend(sum.max.iter().map(|max| {
                format!(
                    "require(compare(sum{index}, {}) <= 0, {});",
                    code(max, list),
                    quoted(&*sum.written)
                )
            }));
        }
        for (index, unique) in self.uniques.iter().enumerate() {
            if unique.last() == id && !self.compares_strings(unique) {
                let row = Vec::from_iter(unique.variables.iter().map(|id| format!("v{id}")));
                lines.push(format!(
                    "keep(&unique{index}, (long long[]){{{}}}, {} * sizeof v{id});",
                    row.join(", "),
                    row.len()
                ));
            }
        }
        lines.extend(
            variable
                .is_kept
                .then(|| format!("push(&kept{id}, v{id}, 0);")),
        );
        if variable.is_distinct {
            lines.push(format!("push(&seen{id}, v{id}, 0);"));
        }
    }

    fn list(&self, id: usize, lines: &mut Vec<String>) {
        let list = &self.lists[id];
        let distinct = || {
            self.columns(id)
                .filter(|&column| self.variables[column].is_distinct)
        };
        let outer = self.counted_list(list.parent);
        let sums = || {
            self.sums
                .iter()
                .enumerate()
                .filter(|(_, sum)| sum.list == id)
        };
        lines.extend(sums().map(|(index, _)| format!("sum{index} = number(0, 0);")));
        let goes_on = match &list.kind {
            ListKind::Open { terminator } => {
                lines.push(format!("long long rows{id} = 0;"));
                let has_lines = u8::from(self.has_line_end(&list.body));
                format!(
                    "!is_at({}, {has_lines}) && (rows{id} = count(number(row{id}, 0)))",
                    quoted(terminator.join(" "))
                )
            }
            _ => {
                lines.push(format!(
                    "long long rows{id} = count({});",
                    code(&list.count, outer)
                ));
                format!("row{id} <= rows{id}")
            }
        };
        lines.extend(distinct().map(|column| format!("Pairs seen{column} = {{0}};")));
        lines.extend(
            list.graph
                .iter()
                .map(|_| format!("Pairs edges{id} = {{0}};")),
        );
        lines.push(format!(
            "for (long long row{id} = 1; {goes_on}; row{id}++) {{"
        ));
        lines.extend(list.borrowed.iter().map(|other| {
            format!(
                "v{other} = kept{other}.items[kept{other}.count - rows{id} + row{id} - 1].first;"
            )
        }));
        self.nodes(&list.body, lines);
        if let Some(graph) = &list.graph {
            let [from, to] = graph.ends;
            let first = graph.first_vertex;
            lines.push(format!(
                "push(&edges{id}, v{from} - {first}, v{to} - {first});"
            ));
        }
        lines.push("}".into());
        if let Some(count) = list
            .count
            .variable()
            .filter(|_| matches!(list.kind, ListKind::Open { .. }))
        {
            lines.push(format!("v{count} = rows{id};"));
            self.rules(count, lines);
        }
        for (index, sum) in sums() {
            lines.extend(sum.min.iter().map(|min| {
                format!(
                    "require(compare(sum{index}, {}) >= 0, {});",
                    code(min, None),
                    quoted(&*sum.written)
                )
            }));
        }
        for (index, unique) in self.uniques.iter().enumerate() {
            if self.compares_strings(unique) && self.variables[unique.last()].list == Some(id) {
                lines.push(format!("keep(&unique{index}, rest - rows{id}, rows{id});"));
            }
            if unique.list == id {
                lines.push(format!(
                    "require_no_repeats(&unique{index}, {});",
                    quoted(&*unique.written)
                ));
            }
        }
        for column in distinct() {
            let name = quoted(&self.variables[column].name);
            lines.push(format!(
                "require(are_distinct(&seen{column}), {name} \" to be distinct\");"
            ));
            lines.push(format!("free(seen{column}.items);"));
            if let Some(permuted) = &self.variables[column].permutes {
                lines.push(format!(
                    "require(rows{id} == count({}), {name} \" to be a permutation\");",
                    code(permuted, None)
                ));
            }
        }
        if let Some(graph) = &list.graph {
            let traits = graph.traits;
            let flags = [
                traits.is_directed,
                traits.is_simple,
                traits.is_connected,
                traits.is_acyclic,
            ];
            let flags = flags.map(|flag| u8::from(flag).to_string()).join(", ");
            lines.push(format!(
                "check_graph(&edges{id}, {}, {flags});",
                code(&graph.vertices, outer)
            ));
            lines.push(format!("free(edges{id}.items);"));
        }
    }
}

fn relation_code(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "<",
        Relation::AtMost => "<=",
        Relation::Equal => "==",
        Relation::Unequal => "!=",
        Relation::AtLeast => ">=",
        Relation::Greater => ">",
    }
}

/// The C code for an expression that is evaluated in a row of `list`.
fn code(expression: &Expression, list: Option<usize>) -> String {
    match expression {
        &Expression::Number(Number { units, places }) => match i64::try_from(units) {
            Ok(units) if units != i64::MIN => format!("number({units}LL, {places})"),
            _ => format!(
                "number((Wide){}LL * ((Wide)1 << 64) + {}ULL, {places})",
                units >> 64,
                units as u64
            ),
        },
        Expression::Variable { id, places } => format!("number(v{id}, {places})"),
        Expression::Position => list.map_or("number(0, 0)".into(), |list| {
            format!("number(row{list}, 0)")
        }),
        Expression::Absolute(inner) => format!("absolute({})", code(inner, list)),
        Expression::Test(relation, sides) => {
            let [left, right] = sides.each_ref().map(|side| code(side, list));
            format!(
                "number(compare({left}, {right}) {} 0, 0)",
                relation_code(*relation)
            )
        }
        Expression::Binary(operator, sides) => {
            let function = match operator {
                Operator::Add => "add",
                Operator::Subtract => "subtract",
                Operator::Multiply => "multiply",
                Operator::Divide => "divide",
                Operator::Remainder => "modulo",
                Operator::Power => "power",
                Operator::Least => "least",
                Operator::Greatest => "greatest",
            };
            format!(
                "{function}({}, {})",
                code(&sides[0], list),
                code(&sides[1], list)
            )
        }
    }
}

/// A C string literal. `?` is escaped because two could start a trigraph, and `{` because two could
/// start a Kattis constant.
fn quoted(text: impl AsRef<[u8]>) -> String {
    let escaped = text.as_ref().iter().map(|&byte| match byte {
        b'"' | b'\\' | b'?' | b'{' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
