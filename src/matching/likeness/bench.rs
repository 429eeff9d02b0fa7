//! Measures [`rank`] and [`pick`] on labelled elements of real pages, years apart.
//!
//! `DATA` names a folder with `pairs.jsonl.gz` and `candidates.jsonl.gz`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{nested, pick, rank};
use crate::run::Element;

#[derive(Deserialize)]
struct Pair {
    site: String,
    target: Dumped,
    answer_xpath: String,
}

/// An element as the data has it, where `name` is the attribute.
#[derive(Deserialize)]
struct Dumped {
    #[serde(default)]
    site: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    idxpath: String,
    #[serde(flatten)]
    rest: Element,
}

#[derive(Default)]
struct Tally {
    pairs: u32,
    top1: u32,
    right: u32,
    wrong: u32,
    when_absent: u32,
}

#[test]
#[ignore = "needs a folder of labelled elements in DATA"]
fn relocate() {
    let data = PathBuf::from(
        std::env::var_os("DATA").expect("DATA must name a folder of labelled elements"),
    );
    let mut pages: BTreeMap<String, Vec<Element>> = BTreeMap::new();
    for candidate in read::<Dumped>(&data.join("candidates.jsonl.gz")) {
        pages.entry(candidate.site.clone()).or_default().push(candidate.into_element());
    }

    let mut sites: BTreeMap<String, Tally> = BTreeMap::new();
    let mut total = Tally::default();
    for Pair { site, target, answer_xpath } in read(&data.join("pairs.jsonl.gz")) {
        let page = pages.get(&site).unwrap_or_else(|| panic!("{site} has pairs but no candidates"));
        let tally = judge(&target.into_element(), &answer_xpath, page);
        total.add(&tally);
        sites.entry(site).or_default().add(&tally);
    }
    assert!(total.pairs > 0, "{} holds no pairs", data.display());

    println!("\n{:<16} pairs   top1  right  wrong  when_absent", "site");
    for (site, tally) in
        sites.iter().map(|(site, tally)| (site.as_str(), tally)).chain([("all", &total)])
    {
        let [top1, right, wrong, when_absent] = tally.fractions();
        println!(
            "{site:<16} {:>5} {top1:>6.3} {right:>6.3} {wrong:>6.3} {when_absent:>12.3}",
            tally.pairs
        );
    }
    let [top1, right, wrong, when_absent] = total.fractions();
    println!(
        r#"{{"top1":{top1:.4},"right":{right:.4},"wrong":{wrong:.4},"when_absent":{when_absent:.4}}}"#
    );
}

/// A pick is right if it is the answer, its parent or its direct child. Once the answer is removed
/// with its ancestors and descendants, every pick is wrong.
fn judge(old: &Element, answer: &str, page: &[Element]) -> Tally {
    let is_parent = |parent: &str, child: &str| {
        child.rsplit_once('/').is_some_and(|(above, _)| above == parent)
    };
    let is_right = |index: usize| {
        let xpath = page[index].xpath.as_str();
        xpath == answer || is_parent(xpath, answer) || is_parent(answer, xpath)
    };
    let removed = Element { xpath: answer.to_owned(), ..Element::default() };
    let rest: Vec<_> = page
        .iter()
        .filter(|other| other.xpath != answer && !nested(other, &removed))
        .cloned()
        .collect();
    let picked = pick(old, page).map(is_right);
    Tally {
        pairs: 1,
        top1: rank(old, page).first().is_some_and(|best| is_right(best.index)).into(),
        right: (picked == Some(true)).into(),
        wrong: (picked == Some(false)).into(),
        when_absent: pick(old, &rest).is_some().into(),
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    BufReader::new(MultiGzDecoder::new(file))
        .lines()
        .map(|line| line.unwrap_or_else(|error| panic!("{}: {error}", path.display())))
        .filter(|line| !line.trim().is_empty())
        .map(|line| {
            serde_json::from_str(&line)
                .unwrap_or_else(|error| panic!("{}: {error}: {line}", path.display()))
        })
        .collect()
}

impl Dumped {
    fn into_element(self) -> Element {
        Element { field_name: self.name, id_xpath: self.idxpath, ..self.rest }
    }
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.pairs += other.pairs;
        self.top1 += other.top1;
        self.right += other.right;
        self.wrong += other.wrong;
        self.when_absent += other.when_absent;
    }

    fn fractions(&self) -> [f64; 4] {
        [self.top1, self.right, self.wrong, self.when_absent]
            .map(|count| f64::from(count) / f64::from(self.pairs))
    }
}
