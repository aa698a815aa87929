//! The dashboard's server, over HTTP. tests/browser/ has the tests of its pages.

mod access;
mod changing;
pub mod client;
mod reading;
mod reviewing;
