//! What hooks.yaml has the hook do besides judging: run commands, count tokens and queue events.

pub mod background;
pub mod budget;
pub mod commits;
pub mod edits;

use syntaur_core::notify::{Event, Kind, Outbox};

use crate::hosts::Reply;
use crate::isolate;
use crate::scene::Scene;

/// Tells the user, once, of settings that are not in force.
pub fn report_settings(scene: &Scene, reply: &mut Reply) {
    for policy in scene.policies() {
        for error in policy
            .errors()
            .map(ToString::to_string)
            .filter(|error| scene.is_first_time(&["settings", error]))
        {
            reply.tell_user(&format!(
                "Syntaur: {error}. Until that is corrected, the file runs no command and loosens nothing."
            ));
        }
        if policy.is_withheld() && scene.is_first_time(&["distrust", &policy.project.text]) {
            reply.tell_user(&format!("Syntaur: {}", policy.distrust_notice()));
        }
    }
}

pub fn announce_waiting(scene: &Scene, why: &str) {
    let dir = scene.own_work().next().map(|(dir, _)| dir);
    let place = dir.map_or_else(|| scene.start_dir().display().to_string(), ToString::to_string);
    announce(
        scene,
        Event::new(
            Kind::Attention,
            &format!("{} is waiting for you in {place}", scene.origin.host.title()),
            why,
            dir,
        ),
    );
}

fn announce(scene: &Scene, event: Event) {
    let _ = isolate::attempt(scene.state, "notify", || {
        Outbox::new(scene.state).add(scene.policy(), event)
    });
}
