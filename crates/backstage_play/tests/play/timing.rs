//! What the profiler and the Systems panel are told.

use std::hint::black_box;

use backstage_core::ownership::Owner;
use backstage_play::probe::Probes;

use crate::*;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Stage {
    Think,
    Empty,
    Move,
}

fn hoards() {
    for _ in 0..3 {
        black_box(Vec::<u8>::with_capacity(1000));
    }
}

fn idles() {}

fn strays() {}

fn staged() -> App {
    let mut app = game(|app| {
        app.configure_sets(Update, (Stage::Think, Stage::Empty, Stage::Move).chain())
            .add_systems(Update, (idles.in_set(Stage::Move).run_if(|| true), strays))
            .add_systems(Update, hoards.in_set(Stage::Think));
    });
    app.act("editor.toggle").act("play.start");
    app
}

#[test]
fn frames_are_timed_only_on_request_and_count_allocations() {
    let mut app = staged();
    let probes = app.frames(3).get::<Probes>().clone();
    assert!(probes.take_frames().is_empty());
    for _ in 0..4 {
        probes.time_next_frame();
        app.frames(1);
    }
    app.frames(3);
    let frames = probes.take_frames();
    assert_eq!(frames.len(), 4);
    let run = |name| {
        frames[3]
            .runs
            .iter()
            .find(|it| it.system.short_name() == name)
            .unwrap()
    };
    let (hoarding, idling) = (run("hoards"), run("idles"));
    assert!(frames[3].counts_allocations && hoarding.end <= idling.start);
    assert_eq!(
        (hoarding.allocations.count, hoarding.allocations.bytes),
        (3, 3000)
    );
    assert_eq!(idling.allocations.count, 0);
    assert!(
        frames[3]
            .runs
            .iter()
            .any(|it| it.system.owner == Owner::Engine)
    );
}

#[test]
fn a_plan_has_the_order_also_through_empty_sets() {
    let mut app = staged();
    app.get::<Probes>().see_all();
    let plans = app.frames(2).get::<Probes>().plans();
    let systems = &plans
        .iter()
        .find(|it| &*it.name == "Update")
        .unwrap()
        .systems;
    let index = |name| {
        systems
            .iter()
            .position(|it| it.info.short_name() == name)
            .unwrap()
    };
    assert_eq!(
        Vec::from_iter(systems[index("hoards")].later()),
        [index("idles")]
    );
    assert_eq!(systems[index("strays")].later().count(), 0);
    let idling = &systems[index("idles")];
    assert_eq!(
        (&idling.sets[..], &idling.conditions[..]),
        (&["Move".to_owned()][..], &["staged".to_owned()][..])
    );
    assert_eq!(
        (idling.info.owner, idling.info.crate_name()),
        (Owner::Game, "play")
    );
}
