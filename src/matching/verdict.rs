//! What a comparison of two elements can come to.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Same,
    Unsure(Doubt),
    Different(Reason),
}

/// Why a candidate may or may not be the element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// A control says something else, so it has to do the same.
    Reworded,
    /// A control says the same, in another section or beside a new namesake.
    Displaced,
    /// A control sounds graver than it did, so it is not pressed even to see.
    Graver,
    /// A link in a list has other words. It may lead to any page, but not write.
    OtherItem,
    OtherLabel,
    /// A tile's title has gained or lost words, which may make it another record.
    OtherTitle,
    OtherHeading,
    /// Nothing but its looks ties a value to the old one.
    OtherValue,
    OtherMessage,
    /// The step's target is part of what it checks.
    Asserted,
    /// No green run has shown what the step meant.
    NeverSeen,
}

/// Why a candidate is known to be something else.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    OtherRecord(String),
    Neighbour,
    WasThereBefore,
    Harmful,
    WayOut,
    Aside,
    /// A harmful control now has a namesake.
    Namesake,
    InEveryRecord,
    OtherKindOfField,
    OtherOption,
    /// It shared a form with the field before it.
    OtherForm,
    /// With the old label or heading, which is still on the page or was beside the new one.
    OtherLabel(String),
    OtherList(String),
    BadNews,
    StruckThrough,
    OtherKindOfValue,
    WholeSection,
    Typed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::OtherRecord(key) => return write!(f, "is not in the record of \"{key}\""),
            Self::OtherLabel(old) => return write!(f, "belongs to another label than \"{old}\""),
            Self::OtherList(old) => return write!(f, "is in another list than \"{old}\""),
            Self::Neighbour => "was on the page before, as something else",
            Self::WasThereBefore => {
                "was on the page before the step that should have made it appear"
            }
            Self::Harmful => "deletes, pays or signs out, which the old one did not",
            Self::WayOut => "closes or cancels, which the old one did not",
            Self::Aside => "belongs to a side list, such as suggestions or a wish list",
            Self::Namesake => "has the same name as another, and a wrong guess could not be undone",
            Self::InEveryRecord => {
                "is in every record of a list, and the step is about none of them"
            }
            Self::OtherKindOfField => "is a field of another kind",
            Self::OtherOption => "is another option",
            Self::OtherForm => "belongs to another form",
            Self::BadNews => "reports a failure",
            Self::StruckThrough => "is struck through",
            Self::OtherKindOfValue => "is another kind of value",
            Self::WholeSection => "is a whole section, where the step read a part of one",
            Self::Typed => "holds what was typed, not what the site says",
        })
    }
}
