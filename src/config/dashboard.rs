//! Reads who may open the dashboard, and what anybody may see.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::path::Path;

use ipnet::IpNet;
use reqwest::header::HeaderName;

use super::alerting::words;
use super::problem::{Problem, suggest};
use super::reader::At;
use super::settings::{FILE, Setting, setting};
use crate::schedule::Monitor;

#[derive(Clone, Default)]
pub struct Dashboard {
    pub token: Option<Setting>,
    pub proxy: Option<AuthProxy>,
}

/// It has checked whoever it names in `header`.
#[derive(Clone)]
pub struct AuthProxy {
    pub header: HeaderName,
    pub from: Vec<IpNet>,
}

#[derive(Clone)]
pub struct StatusPage {
    pub title: String,
    /// It shows the monitors that have one of them.
    pub tags: Vec<String>,
    line: usize,
}

impl StatusPage {
    /// A misspelt tag would leave a site off the page, which then says that everything works.
    pub fn unused_tags(&self, monitors: &[Monitor]) -> Vec<Problem> {
        let used: BTreeSet<_> = monitors.iter().flat_map(|monitor| &monitor.tags).collect();
        let warning = |tag: &String| Problem {
            file: FILE.into(),
            line: self.line,
            message: format!("the status page shows the tag `{tag}`, which no monitor has"),
            excerpt: String::new(),
            remedy: suggest(tag, used.iter().map(|tag| tag.as_str())),
            is_warning: true,
        };
        self.tags.iter().filter(|tag| !used.contains(tag)).map(warning).collect()
    }
}

pub fn status_page(at: At) -> Option<StatusPage> {
    let list = at.with_keys(&["title", "tags"])?.need("tags", "[public]")?;
    let tags = words(list);
    if tags.is_empty() {
        return list.fail("the status page would show nothing", "name a tag, as in `[public]`");
    }
    let title = at.get("title").and_then(|title| title.word());
    Some(StatusPage { title: title.unwrap_or_else(|| "Status".into()), tags, line: list.node.line })
}

pub fn dashboard(at: At, root: &Path) -> Option<Dashboard> {
    at.with_keys(&["token", "proxy"])?;
    let token = at.get("token").and_then(|token| setting(token, root));
    Some(Dashboard { token, proxy: at.get("proxy").and_then(proxy) })
}

fn proxy(at: At) -> Option<AuthProxy> {
    at.with_keys(&["header", "from"])?;
    let range = |at: At| match at.text()?.trim().parse::<IpAddr>() {
        Ok(address) => Some(address.into()),
        Err(_) => match at.parse::<IpNet>("an address or a range", "10.0.0.0/24")? {
            all if all.prefix_len() == 0 => at
                .fail("anybody could then claim to be the proxy", "give the proxy's own addresses"),
            range => Some(range),
        },
    };
    let header = at.need("header", "X-Forwarded-User");
    let header = header.and_then(|name| name.parse("a header's name", "X-Forwarded-User"));
    let from = at.need("from", "[10.0.0.7]")?.one_or_more().into_iter().filter_map(range);
    Some(AuthProxy { from: from.collect(), header: header? })
}
