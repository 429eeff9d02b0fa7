//! The dashboard as someone on call uses it, on a desktop and on a phone, with axe-core looking on.
//! `PICTURES=FOLDER` keeps a picture of each page.

mod controls;
mod history;
mod library;
mod screens;
mod take_over;
mod verdicts;
