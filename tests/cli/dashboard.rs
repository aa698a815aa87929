//! The dashboard's server, over HTTP. tests/browser/ has the tests of its pages.

mod access;
mod changing;
mod client;
mod reading;
