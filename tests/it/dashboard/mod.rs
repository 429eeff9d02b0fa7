//! The dashboard, in real Chromium, and its API.

mod access;
mod api;
mod live;
mod pages;
mod take_over;
