//! What remote clients have changed, or tried to, for the panel.

use std::{collections::VecDeque, time::Duration};

use backstage_core::action::Actions;
use backstage_protocol::Tool;
use bevy::prelude::*;

const MOST_CALLS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Running,
    Done,
    /// With the label of its step in the history.
    Edited(String),
    Refused(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub number: u64,
    /// Since the launch.
    pub time: Duration,
    pub name: String,
    /// That of its action.
    pub label: String,
    pub params: String,
    pub outcome: Outcome,
}

#[derive(Resource, Default)]
pub(crate) struct Calls {
    /// The latest is last.
    pub list: VecDeque<Call>,
    /// How many calls only looked, and are not listed.
    pub reads: usize,
    count: u64,
}

impl Calls {
    /// Lists one that has begun, and returns its number.
    pub fn begin(world: &mut World, name: &str, params: String) -> u64 {
        let time = world.resource::<Time<Real>>().elapsed();
        let action = world.resource::<Actions>().get(Tool::action_named(name));
        let label = action.map_or(name, |it| it.label()).to_owned();
        let calls = world.resource_mut::<Self>().into_inner();
        calls.count += 1;
        calls.list.push_back(Call {
            number: calls.count,
            time,
            name: name.to_owned(),
            label,
            params,
            outcome: Outcome::Running,
        });
        calls
            .list
            .drain(..calls.list.len().saturating_sub(MOST_CALLS));
        calls.count
    }

    pub fn end(&mut self, number: u64, outcome: Outcome) {
        if let Some(call) = self.list.iter_mut().rfind(|it| it.number == number) {
            call.outcome = outcome;
        }
    }
}
