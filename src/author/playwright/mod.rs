//! Turns Playwright tests into skills. A file is read, and never run.

mod actions;
mod assertions;
mod interpreter;
mod locator;
mod obstacle;
mod script;
mod secrets;
mod selector;
mod suite;
mod syntax;
mod text;
mod value;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use interpreter::Interpreter;
use script::Script;
use value::{Fields, Scope, Value};

use super::Draft;
use crate::config::{Invalid, Problem};
use crate::text::{clip, fold};

const MOST_BYTES: usize = 256 << 10;
const MOST_UPLOAD_BYTES: u64 = 5 << 20;
/// The parser recurses once for each byte at worst. Only what it uses is ever paged in.
const STACK_FOR_A_BYTE: usize = 4 << 10;
pub const ENDINGS: [&str; 8] = ["ts", "js", "mts", "mjs", "cts", "cjs", "tsx", "jsx"];

pub struct Request<'a> {
    pub file: &'a Path,
    /// In place of the configuration's.
    pub base_url: Option<&'a str>,
    /// Only the tests with this in their titles.
    pub title: Option<&'a str>,
    /// The inputs that are no secret.
    pub keep: &'a [String],
}

pub struct ImportedFile {
    pub tests: Vec<ImportedTest>,
    /// Outside any test.
    pub problems: Vec<Problem>,
    /// What is left out or changed, with no effect on a verdict.
    pub notes: Vec<Problem>,
}

pub struct ImportedTest {
    pub line: usize,
    /// Its goal is the test's title.
    pub draft: Draft,
    /// With none, the skill does and checks all that the test does.
    pub problems: Vec<Problem>,
}

/// Something on a line of the file that a skill cannot say.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    line: usize,
    message: String,
}

impl Gap {
    fn new(line: usize, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }
}

struct Source {
    path: PathBuf,
    text: String,
}

pub fn import(request: &Request) -> Result<ImportedFile> {
    let source = Source::read(request.file)?;
    let folders = std::path::absolute(request.file)?;
    let mut candidates = folders
        .ancestors()
        .skip(1)
        .flat_map(|it| ENDINGS.map(|end| it.join(format!("playwright.config.{end}"))));
    let config = candidates.find(|it| it.is_file()).map(|it| Source::read(&it)).transpose()?;
    let longest = source.text.len().max(config.as_ref().map_or(0, |it| it.text.len()));
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size((32 << 20) + longest * STACK_FOR_A_BYTE);
        let converting =
            thread.spawn_scoped(scope, || convert(request, &source, config.as_ref()))?;
        Ok(converting.join().map_err(|_| anyhow!("the import broke down"))??)
    })
}

fn convert(
    request: &Request,
    source: &Source,
    config: Option<&Source>,
) -> Result<ImportedFile, Invalid> {
    let (mut blank, mut notes) = (Script::default(), Vec::new());
    if let Some(config) = config {
        let line = config.text.lines().position(|line| line.contains("use:")).unwrap_or(0) + 1;
        blank.use_options(line, &options_of(&config.follow(Script::default())?.exported));
        notes = config.problems(std::mem::take(&mut blank.notes), "");
    }
    blank.base_url = request.base_url.map(Into::into).or(blank.base_url);
    let mut interpreter = source.follow(blank.clone())?;
    let mut top = std::mem::take(&mut interpreter.script);
    let mut scripts = Vec::new();
    for test in interpreter.suite.tests.clone() {
        let script = interpreter.follow(&test, blank.clone());
        // One name stands for one secret, in all of the file's skills.
        blank.secrets.clone_from(&script.secrets);
        scripts.push((test.line, test.title, script));
    }
    source.refuse_endless(&interpreter)?;
    // A script for the library launches its own browser, and is one test.
    if top.is_in_a_test {
        scripts.push((1, "Do as the Playwright script does.".into(), std::mem::take(&mut top)));
    }
    if scripts.is_empty() {
        let message = format!("{} has no Playwright test that can be read", source.path.display());
        return Err(Invalid { message, problems: source.problems(top.gaps, "change this line") });
    }
    scripts
        .retain(|(_, title, _)| request.title.is_none_or(|part| fold(title).contains(&fold(part))));
    if scripts.is_empty() {
        return Err(Invalid::new("no test has that in its title"));
    }
    let root = config.unwrap_or(source).path.parent().unwrap_or(Path::new(""));
    let mut tests = Vec::new();
    for (line, title, mut script) in scripts {
        script.finish(request.keep, &interpreter.fallbacks);
        take_uploads(&mut script, source.path.parent().unwrap_or(root), root);
        if script.draft.origin.is_none() && script.gaps.is_empty() {
            script.gaps.push(Gap::new(line, "this test opens no page"));
        }
        top.notes.append(&mut script.notes);
        let draft = Draft { goal: title, ..script.draft };
        tests.push(ImportedTest { line, draft, problems: source.problems(script.gaps, REMEDY) });
    }
    notes.extend(source.problems(top.notes, ""));
    Ok(ImportedFile { tests, problems: source.problems(top.gaps, REMEDY), notes })
}

const REMEDY: &str = "change this line, or import with --partial and finish the skill by hand";

/// The configuration's `use`. Its first project may supply the address.
fn options_of(config: &Value) -> Fields {
    let field = |value: &Value, name: &str| {
        value.fields().ok().and_then(|mut it| it.remove(name)).unwrap_or_default()
    };
    let mut options = field(config, "use").fields().unwrap_or_default();
    if let Value::List(projects) = field(config, "projects") {
        let mut addresses = projects.iter().map(|it| field(&field(it, "use"), "baseURL"));
        if let Some(address) = addresses.find(|it| it.text().is_ok()) {
            options.entry("baseURL".into()).or_insert(address);
        }
    }
    options
}

/// A test may name any file of this machine, so only those of its own project are copied.
fn take_uploads(script: &mut Script, beside: &Path, root: &Path) {
    let root = root.join(".").canonicalize().unwrap_or_default();
    for (line, path) in std::mem::take(&mut script.uploads) {
        let is_fit = |file: &PathBuf| {
            let is_open =
                |inner: &Path| inner.iter().all(|part| !part.to_string_lossy().starts_with('.'));
            file.strip_prefix(&root).is_ok_and(is_open)
                && file.metadata().is_ok_and(|it| it.len() <= MOST_UPLOAD_BYTES)
        };
        let found = [&*root, beside]
            .into_iter()
            .filter_map(|it| it.join(&path).canonicalize().ok())
            .find(is_fit);
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        match found.and_then(|file| std::fs::read(file).ok()) {
            Some(content) => script.draft.files.push((name.into(), content)),
            None => script.note(line, &format!("put {name} in the skill's folder")),
        }
    }
}

impl Source {
    fn read(path: &Path) -> Result<Self, Invalid> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|it| it.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
        let fault = match (read, String::from_utf8(bytes)) {
            (Err(error), _) => format!("cannot be read: {error}"),
            (Ok(size), _) if size > MOST_BYTES => {
                format!("is larger than the limit of {} KB", MOST_BYTES >> 10)
            }
            (_, Ok(text)) if !text.contains('\0') => return Ok(Self { path: path.into(), text }),
            _ => "is not UTF-8 text: save it as UTF-8".into(),
        };
        Err(Invalid::new(format!("{} {fault}", path.display())))
    }

    /// Through its top level, which declares the tests.
    fn follow(&self, script: Script) -> Result<Interpreter, Invalid> {
        let program = syntax::parse(&self.path, &self.text).map_err(|gap| self.refusal(gap))?;
        let mut interpreter = Interpreter::default();
        interpreter.script = script;
        interpreter.block(&program, &Scope::default());
        self.refuse_endless(&interpreter).map(|()| interpreter)
    }

    fn refuse_endless(&self, interpreter: &Interpreter) -> Result<(), Invalid> {
        let endless = |line| {
            self.refusal(Gap::new(
                line,
                "its loops or calls go on past the limit of what is followed",
            ))
        };
        interpreter.exhausted_at.map_or(Ok(()), |line| Err(endless(line)))
    }

    fn refusal(&self, gap: Gap) -> Invalid {
        let message = format!("{} cannot be imported: {}", self.path.display(), gap.message);
        Invalid {
            message,
            problems: self.problems(vec![gap], "give a test file that Playwright can run"),
        }
    }

    /// No excerpt is given, as the line may hold a password.
    fn problems(&self, mut gaps: Vec<Gap>, remedy: &str) -> Vec<Problem> {
        gaps.sort();
        gaps.dedup();
        let problem = |Gap { line, message }| Problem {
            file: self.path.display().to_string(),
            line,
            message: clip(&message, 300),
            excerpt: String::new(),
            remedy: remedy.into(),
            is_warning: false,
        };
        gaps.into_iter().map(problem).collect()
    }
}
