//! The rules of the protocol, through the library alone.

mod authority;
mod claims;
mod conversations;
mod derived;
mod home;
mod lifecycle;
mod merging;
mod pages;
mod records;
mod runs;
mod usage;
