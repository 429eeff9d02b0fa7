//! Writing skills: failures that teach, `inspect`, imported Playwright tests, and a page's own tools.

mod inspect;
mod near;
mod playwright;
mod tools;
