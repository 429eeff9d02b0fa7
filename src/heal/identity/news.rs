//! What a step waits for says that something happened, so its stand-in has to say the same.

use crate::meaning::{Relation, Sense, relation};
use crate::run::Element;

/// `awaits_words` says that the old target named the message by its words.
pub fn is_same_news(old: &Element, new: &Element, awaits_words: bool) -> bool {
    let (before, now) = (Sense::of(&old.text), Sense::of(&new.text));
    let is_same_notice = old.role == new.role && new.role == "status";
    let both_succeed =
        before.has("success") && now.has("success") && before.relation(&now) != Relation::Conflict;
    let is_wordless = old.text.is_empty() && new.text.is_empty() && old.tag == new.tag;
    says_the_same(&old.words(), &new.words())
        || !now.is_bad_news(&before)
            && (!awaits_words && (old.shares_a_key_with(new) || is_wordless)
                || is_same_notice
                    && both_succeed
                    && (!awaits_words || new.is_in_other_language(old)))
}

/// Whether the message, or a sentence of it, has the old meaning. A word that the lexicon lacks may
/// be the very news, so none may come. One may go only while both still report success.
pub fn says_the_same(old: &str, new: &str) -> bool {
    let before = Sense::of(old);
    let has_zero = |text: &str| text.split_whitespace().any(|word| word == "0");
    let is_alike = |part: &str| {
        let now = Sense::of(part);
        relation(old, part) == Relation::Same
            || now.has("success")
                && Sense::of("success").includes(&now.without(&before).with(&Sense::of("success")))
                && (before.has("success") || now.includes(&before))
    };
    let bare = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    !Sense::of(new).is_bad_news(&before)
        && has_zero(old) == has_zero(new)
        && (!old.is_empty() && bare(old) == bare(new)
            || is_alike(new)
            || new.split(['.', '!']).any(is_alike))
}

#[cfg(test)]
mod tests {
    use super::says_the_same;

    #[test]
    fn only_the_same_news_ends_a_wait() {
        for (old, new, is_same) in [
            ("Profile saved", "Your account was updated", true),
            ("Profile saved", "Changes saved. You may leave now.", true),
            ("We have your order", "Order received", true),
            ("Order shipped", "Order delayed", false),
            ("Order shipped", "Order received", false),
            ("Claim approved", "Claim", false),
            ("Payment confirmed", "Feedback sent", false),
            ("Servers online", "Some servers online", false),
            ("Profile saved", "Profile not saved", false),
            ("3 rooms free", "0 rooms free", false),
        ] {
            assert_eq!(says_the_same(old, new), is_same, "{old} / {new}");
        }
    }
}
