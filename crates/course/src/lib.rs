//! Lessons, their goals and the glossary.
