//! The figures of a comparison, and their table.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::run::Report;

const HEADINGS: [&str; 6] = ["Browser", "Passed", "Rate", "95% interval", "Median time", "Causes"];

#[derive(Serialize)]
pub struct Row {
    /// Of the skill or the tag.
    name: String,
    browser: String,
    attempts: usize,
    passed: usize,
    rate: f64,
    interval: [f64; 2],
    /// Of the runs that passed, with the start of their browser.
    median_ms: Option<u64>,
    causes: BTreeMap<String, usize>,
}

impl Row {
    pub fn of(name: &str, browser: &str, runs: Vec<&Report>) -> Self {
        let passed = runs.iter().filter(|run| run.failure.is_none());
        let (mut times, mut causes) =
            (passed.map(|run| run.duration_ms).collect::<Vec<_>>(), BTreeMap::new());
        times.sort_unstable();
        runs.iter()
            .filter_map(|run| run.cause())
            .for_each(|it| *causes.entry(it.to_string()).or_default() += 1);
        let (attempts, passed) = (runs.len(), times.len());
        Self {
            name: name.into(),
            browser: browser.into(),
            attempts,
            passed,
            rate: passed as f64 / attempts as f64,
            interval: wilson(passed, attempts),
            median_ms: (passed > 0).then(|| times[(passed - 1) / 2].midpoint(times[passed / 2])),
            causes,
        }
    }

    fn cells(&self) -> Vec<String> {
        let causes: Vec<_> =
            self.causes.iter().map(|(cause, count)| format!("{cause} {count}")).collect();
        vec![
            self.name.clone(),
            self.browser.clone(),
            format!("{} of {}", self.passed, self.attempts),
            format!("{:.0}%", self.rate * 100.0),
            format!("{:.0} to {:.0}%", self.interval[0] * 100.0, self.interval[1] * 100.0),
            self.median_ms.map_or("-".into(), |ms| format!("{:.2} s", ms as f64 / 1000.0)),
            causes.join(", "),
        ]
    }
}

/// A table for each section that has rows, under the heading of its first column.
pub fn write(sections: &[(&str, &[Row])], as_markdown: bool) -> String {
    let table = |(first, rows): &(&str, &[Row])| {
        let headings = [*first].into_iter().chain(HEADINGS).map(str::to_owned).collect();
        let lines: Vec<Vec<String>> =
            [headings].into_iter().chain(rows.iter().map(Row::cells)).collect();
        if as_markdown { markdown(&lines) } else { aligned(&lines) }
    };
    sections.iter().filter(|(_, rows)| !rows.is_empty()).map(table).collect::<Vec<_>>().join("\n\n")
}

fn markdown(lines: &[Vec<String>]) -> String {
    let escape = |c: char| if "\\|`*<>[]@".contains(c) { format!("\\{c}") } else { c.into() };
    let line = |cells: &Vec<String>| {
        let cells: Vec<String> =
            cells.iter().map(|cell| cell.chars().map(escape).collect()).collect();
        format!("| {} |", cells.join(" | "))
    };
    let mut lines: Vec<String> = lines.iter().map(line).collect();
    lines.insert(1, format!("|{}", " --- |".repeat(HEADINGS.len() + 1)));
    lines.join("\n")
}

fn aligned(lines: &[Vec<String>]) -> String {
    let width =
        |column: usize| lines.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    let line = |cells: &Vec<String>| {
        let padded =
            cells.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Wilson's score interval, which unlike the usual one says something of 0 or all of a few.
fn wilson(passed: usize, attempts: usize) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let (passed, attempts) = (passed as f64, attempts as f64);
    let spread = Z * (passed * (attempts - passed) / attempts + Z * Z / 4.0).sqrt();
    [-spread, spread]
        .map(|side| ((passed + Z * Z / 2.0 + side) / (attempts + Z * Z)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn intervals_are_wilsons() {
        let rounded =
            |passed, attempts| super::wilson(passed, attempts).map(|it| (it * 1e4).round());
        assert_eq!(
            [rounded(8, 10), rounded(0, 5), rounded(5, 5)],
            [[4902.0, 9433.0], [0.0, 4345.0], [5655.0, 1e4]]
        );
    }
}
