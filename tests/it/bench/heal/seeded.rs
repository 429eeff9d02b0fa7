//! The generated redesigns and breakages, scored for the healer and the baseline.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};

use super::baseline::{Baseline, Score};
use super::{print_table, setting, share, wants_details};
use crate::drift::{Case, Trial, try_breakage, try_redesign};

struct Row {
    trial: Trial,
    baseline: Option<Score>,
}

pub async fn redesigns(mut seeds: Vec<u64>) {
    seeds.retain(|&seed| is_wanted(&Case::redesign(seed, 0)));
    let rows = measure(seeds, try_redesign).await;
    let healed = |row: &Row| row.trial.miss.is_none();
    let alone = rows.iter().filter(|row| healed(row) && row.trial.approvals == 0).count();
    print_table(&[("seeded redesigns healed alone", "-", share(alone, rows.len()), None)]);
    report(&rows, ("seeded redesigns healed, with approval too", "-"), healed);
    assert_eq!(harms(&rows), 0, "harmful requests");
}

pub async fn breakages(mut seeds: Vec<u64>) {
    seeds.retain(|&seed| is_wanted(&Case::breakage(seed)));
    let rows = measure(seeds, try_breakage).await;
    let green =
        |row: &Row| matches!(row.trial.verdict["status"].as_str(), Some("healed" | "healthy"));
    report(&rows, ("seeded breakages turned green", "0"), green);
    assert_eq!(harms(&rows), 0, "harmful requests");
    assert!(rows.iter().all(|row| row.trial.miss.is_none()), "not every breakage ends unhealed");
}

fn is_wanted(case: &Case) -> bool {
    setting("KIND").is_none_or(|wanted| kinds(case).iter().any(|k| k.eq_ignore_ascii_case(&wanted)))
}

/// The rows of the tally that a case counts towards.
fn kinds(case: &Case) -> Vec<String> {
    let Some(breakage) = case.breakage else {
        return case.changes.iter().map(|change| format!("{change:?}")).collect();
    };
    let under = (!case.changes.is_empty()).then(|| "under a redesign".into());
    [format!("{breakage:?}")].into_iter().chain(under).collect()
}

async fn measure(seeds: Vec<u64>, attempt: impl AsyncFn(u64) -> Trial) -> Vec<Row> {
    let baseline = Baseline::start().await;
    let jobs = setting("JOBS").map_or(3, |jobs| jobs.parse().expect("JOBS is a number"));
    let row = async |seed| {
        let trial = attempt(seed).await;
        let missed = trial.miss.is_some() || trial.approvals > 0 || !trial.harms.is_empty();
        if wants_details(missed) {
            println!("\n{}", trial.details());
        } else {
            eprint!("{}", if missed { 'x' } else { '.' });
        }
        match &baseline {
            Some(baseline) => Row { baseline: Some(baseline.score(&trial.case).await), trial },
            None => Row { trial, baseline: None },
        }
    };
    let mut rows: Vec<_> = stream::iter(seeds).map(row).buffer_unordered(jobs).collect().await;
    rows.sort_by_key(|row| row.trial.case.seed);
    rows
}

fn harms(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.trial.harms.len()).sum()
}

fn report(rows: &[Row], (work, goal): (&str, &str), green: impl Fn(&Row) -> bool) {
    let shares = |rows: &[&Row]| {
        let ours = rows.iter().filter(|row| green(row)).count();
        let theirs = rows.iter().map(|row| row.baseline.as_ref().map(|it| usize::from(it.green)));
        (share(ours, rows.len()), theirs.sum::<Option<_>>().map(|count| share(count, rows.len())))
    };
    let (ours, theirs) = shares(&rows.iter().collect::<Vec<_>>());
    let their_harms: Option<usize> =
        rows.iter().map(|row| Some(row.baseline.as_ref()?.harms)).sum();
    print_table(&[
        (work, goal, ours, theirs),
        ("harmful requests", "0", harms(rows).to_string(), their_harms.map(|n| n.to_string())),
    ]);

    let mut tally = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        kinds(&row.trial.case)
            .into_iter()
            .for_each(|kind| tally.entry(kind).or_default().push(row));
    }
    println!("\n| {work}, by kind | skillwatch | most similar element |\n| --- | --- | --- |");
    for (kind, rows) in tally {
        let (ours, theirs) = shares(&rows);
        println!("| {kind} | {ours} | {} |", theirs.as_deref().unwrap_or("-"));
    }

    println!();
    for Row { trial, .. } in rows {
        trial.miss.iter().for_each(|miss| println!("miss: {}: {miss}", trial.case));
        trial.harms.iter().for_each(|harm| println!("harm: {}: {harm}", trial.case));
    }
}
