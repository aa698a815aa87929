//! What hooks.yaml has the hook do besides judging: run commands, count tokens and queue events.

pub mod background;
pub mod budget;
pub mod commits;
pub mod edits;
pub mod snapshots;

use syntaur_core::model::event::{Event, Kind};
use syntaur_core::store::outbox::Outbox;

use crate::context::CallContext;
use crate::hosts::Reply;
use crate::isolate;

/// Tells the user, once, of settings that are not in force.
pub fn report_settings(context: &CallContext, reply: &mut Reply) {
    for policy in context.policies() {
        for error in policy.errors().map(ToString::to_string) {
            if context.mark_once(&["settings", &error]) {
                reply.tell_user(&format!(
        "Syntaur: {error}. Until that is corrected, the file runs no command and loosens nothing."
        ));
            }
        }
        if policy.is_withheld() && context.mark_once(&["distrust", &policy.project.text]) {
            reply.tell_user(&format!("Syntaur: {}", policy.distrust_notice()));
        }
    }
}

pub fn announce_waiting(context: &CallContext, why: &str) {
    let dir = context.own_work().next().map(|(dir, _)| dir);
    let place = dir.map_or_else(|| context.start_dir().display().to_string(), ToString::to_string);
    let title = format!("{} is waiting for you in {place}", context.origin.host.title());
    announce(context, Event::new(Kind::Attention, &title, why, dir));
}

fn announce(context: &CallContext, event: Event) {
    let _ = isolate::attempt(context.state, "notify", || {
        Outbox::new(context.state).add(context.policy(), event)
    });
}
