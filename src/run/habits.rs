//! What green runs teach about when a page is ready: what merely ticks, and what is wired up.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The signs of a page's timers, sockets and requests that are not waited for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    pub ticks: BTreeSet<String>,
    /// Those among them that may bring news from a server, and so get one turn.
    pub polls: BTreeSet<String>,
}

/// How many listeners there are for an element's input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listeners {
    /// On the element.
    pub own: usize,
    /// On what is around it.
    pub delegated: usize,
}

impl Habits {
    pub fn is_empty(&self) -> bool {
        self.ticks.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        self.ticks.extend(other.ticks.iter().cloned());
        self.polls.extend(other.polls.iter().cloned());
    }
}

impl Listeners {
    /// Whether they are as many as a green run found.
    pub fn reach(self, green: Self) -> bool {
        if green.own > 0 { self.own >= green.own } else { self.delegated >= green.delegated }
    }
}
