//! An in-game editor for Bevy: add one line and press F1.
