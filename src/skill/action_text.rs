//! How an action is written: in words for messages, and where `steps.yaml` has a form of its own.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::{Action, DialogAnswer, Scroll, Tab, Target, Wait};

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Use { skill, .. } => write!(f, "use {skill}"),
            Self::Open(url) => write!(f, "open {url}"),
            Self::Back => write!(f, "back"),
            Self::Reload => write!(f, "reload"),
            Self::Click { target, .. } => write!(f, "click {target}"),
            Self::Hover(target) => write!(f, "hover {target}"),
            Self::Check(target) => write!(f, "check {target}"),
            Self::Uncheck(target) => write!(f, "uncheck {target}"),
            Self::Fill { target, .. } => write!(f, "fill {target}"),
            Self::Select { target, value } => write!(f, "select \"{value}\" in {target}"),
            Self::Press { target: Some(target), key } => write!(f, "press {key} in {target}"),
            Self::Press { target: None, key } => write!(f, "press {key}"),
            Self::Drag { from, .. } => write!(f, "drag {from}"),
            Self::Scroll(Scroll::To(target)) => write!(f, "scroll to {target}"),
            Self::Scroll(Scroll::By { by }) => write!(f, "scroll by {by:?}"),
            Self::Upload { target, file } => write!(f, "upload {file} to {target}"),
            Self::Download { target, .. } => write!(f, "download from {target}"),
            Self::Wait(Wait::Visible(target)) => write!(f, "wait for {target}"),
            Self::Wait(Wait::Hidden(target)) => write!(f, "wait until {target} is gone"),
            Self::Wait(Wait::Url { url }) => write!(f, "wait for the address /{url}/"),
            Self::Wait(Wait::For(time)) => write!(f, "wait {}", humantime::format_duration(*time)),
            Self::Read(read) => write!(f, "read {} into {}", read.value.target, read.into),
            Self::Dialog(DialogAnswer::Accept) => write!(f, "accept the next dialog"),
            Self::Dialog(DialogAnswer::Dismiss) => write!(f, "dismiss the next dialog"),
            Self::Tab(Tab::Newest) => write!(f, "go to the newest tab"),
            Self::Tab(Tab::Opened) => write!(f, "go to the tab that has opened"),
            Self::Tab(Tab::First) => write!(f, "go to the first tab"),
            Self::Tab(Tab::Url(url)) => write!(f, "go to the tab at /{url}/"),
            Self::Tab(Tab::New) => write!(f, "open a new tab"),
            Self::Tab(Tab::Close) => write!(f, "close the tab"),
            Self::Tool(call) => write!(f, "call the tool {}", call.name),
            Self::Http(http) => write!(f, "{} {}", http.method, http.url),
            Self::Eval { .. } => write!(f, "run a script"),
        }
    }
}

pub fn with_hidden_state<S: serde::Serializer>(target: &Target, to: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Hidden<'a> {
        #[serde(flatten)]
        target: &'a Target,
        state: &'a str,
    }
    Hidden { target, state: "hidden" }.serialize(to)
}

pub fn as_written<S: serde::Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&humantime::format_duration(*time))
}

pub fn as_number<S: serde::Serializer>(_: &bool, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str("number")
}

pub fn as_end<S: serde::Serializer>(_: &(), to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str("end")
}
