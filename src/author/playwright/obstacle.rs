//! Why a part of a test cannot be carried over.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Own(String),
    /// It needs this line outside any test, which has that obstacle of its own.
    Needs(usize, String),
    /// It needs this line of its test, which is listed as a gap.
    NeedsGap(usize),
}

impl From<String> for Obstacle {
    fn from(why: String) -> Self {
        Self::Own(why)
    }
}

impl From<&str> for Obstacle {
    fn from(why: &str) -> Self {
        Self::Own(why.into())
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Own(why) => f.write_str(why),
            Self::Needs(line, why) => write!(f, "it needs line {line}: {why}"),
            Self::NeedsGap(line) => write!(f, "it needs line {line}, which is not carried over"),
        }
    }
}
