//! The dashboard, in real Chromium, and its API.

mod access;
mod api;
mod pages;
mod take_over;
