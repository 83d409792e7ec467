//! Runs the calls of remote clients, between two frames.

use std::time::{Duration, Instant};

use backstage_core::{
    action::{ActionWorldExt, Caller, Effect},
    schedule::{EditorFrame, EditorSystems},
    sleep,
};
use backstage_protocol::{codes, limits};
use backstage_ui::widgets::shorten;
use backstage_undo::History;
use bevy::{prelude::*, window::RequestRedraw};
use serde_json::Value;

use crate::{
    access,
    calls::{Calls, Outcome},
    jobs::{self, Jobs},
    server::{Failure, Reply, Request, Server},
    values::within,
};

/// No further call is begun in a frame once this has been spent.
const BUDGET: Duration = Duration::from_millis(8);

fn only_reads(world: &World, request: &Request) -> bool {
    let action = access::resolve(world, &request.name, &request.params);
    action.is_ok_and(|it| it.effect_of(world, &request.params) == Effect::Reads)
}

fn run(world: &mut World, name: &str, params: Value) -> Result<Value, Failure> {
    let action = access::resolve(world, name, &params)?;
    if let Some(objection) = access::objection(world, &action, &params) {
        return Err(Failure::new(codes::FORBIDDEN, objection));
    }
    // The action's own limit is meant for the user, who can watch and stop it.
    if let Some(frames) = params["frames"]
        .as_u64()
        .filter(|_| action.id() == "play.step")
    {
        within("frames", frames, 1..=limits::FRAMES.into())?;
    }
    Ok(Caller::Remote.lend(world, |world| world.run_action(action.id(), params))?)
}

fn answer(world: &mut World, request: Request) {
    let listed = match only_reads(world, &request) {
        true => None,
        false => Some(Calls::begin(world, &request.name, request.excerpt)),
    };
    world.resource_mut::<Calls>().reads += usize::from(listed.is_none());
    let (steps, jobs) = (
        world.resource::<History>().steps(),
        world.resource::<Jobs>().count(),
    );
    let result = run(world, &request.name, request.params);
    let history = world.resource::<History>();
    let label = history
        .undo_label()
        .filter(|_| history.steps() > steps)
        .map(String::from);
    let finish = move |world: &mut World, result: Result<Value, Failure>, reply: Reply| {
        let outcome = match &result {
            Ok(_) => label.map_or(Outcome::Done, Outcome::Edited),
            Err(failure) => Outcome::Refused(shorten(&failure.message, 2_000)),
        };
        if let Some(number) = listed {
            world.resource_mut::<Calls>().end(number, outcome);
        }
        let _ = reply.send(result);
    };
    match result.as_ref().ok().and_then(|it| it["job"].as_u64()) {
        Some(job) if job > jobs && job <= world.resource::<Jobs>().count() => {
            world
                .resource_mut::<Jobs>()
                .when_done(job, move |world, result| {
                    finish(world, result.map_err(Failure::from), request.reply);
                });
        }
        _ => finish(world, result, request.reply),
    }
}

fn has_mail(world: &World) -> bool {
    (world.get_resource::<Server>()).is_some_and(|it| !it.mailbox().is_empty())
}

fn serve(world: &mut World) {
    let began = Instant::now();
    while let Some(server) = world
        .get_resource::<Server>()
        .filter(|_| began.elapsed() < BUDGET)
    {
        // An edit in the middle of an experiment would be part of it.
        let is_idle = world.resource::<Jobs>().is_idle();
        let Some(request) = server.mailbox().take(|it| is_idle || only_reads(world, it)) else {
            break;
        };
        answer(world, request);
        world.write_message(RequestRedraw);
    }
    jobs::advance(world);
}

pub(crate) fn plugin(app: &mut App) {
    sleep::wake_if(app, has_mail);
    let serve = (serve.after(EditorSystems::Sync)).before(EditorSystems::Input);
    app.add_systems(EditorFrame, serve);
}
