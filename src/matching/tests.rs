//! Decisions on a corpus of elements.
