//! A condition on a set in which one system stops and another runs while editing.

use backstage_core::ownership::OwnershipAppExt;

use crate::*;

#[derive(Message)]
struct Alarm;

#[derive(Resource, PartialEq)]
struct Lamp(bool);

struct Mixed {
    app: App,
    stopped: Tally,
    running: Tally,
}

impl Mixed {
    /// A frozen game that has just been given the set.
    fn new<M>(condition: impl SystemCondition<M>) -> Self {
        let [stopped, running] = <[Tally; 2]>::default();
        let count = running.clone();
        let preview = move || count.add(1);
        let mut app = game(|app| {
            app.add_message::<Alarm>()
                .insert_resource(Lamp(false))
                .run_while_editing(preview.clone());
        });
        app.act("editor.toggle").frames(1);
        app.add_systems(Update, (stopped.system(), preview).run_if(condition));
        Self {
            app,
            stopped,
            running,
        }
    }

    /// How often the stopped system and the running one ran in some frames.
    fn runs_in(&mut self, frames: u32) -> (u32, u32) {
        self.app.frames(frames);
        (self.stopped.take(), self.running.take())
    }

    fn act(&mut self, action: &str) -> &mut Self {
        self.app.act(action);
        self
    }
}

#[test]
fn run_once_runs_each_system_once_however_the_game_goes_on() {
    for action in ["play.start", "play.step", "editor.toggle"] {
        let mut game = Mixed::new(run_once);
        assert_eq!(game.runs_in(3), (0, 1), "{action}");
        assert_eq!(game.act(action).runs_in(20), (1, 0), "{action}");
    }
}

#[test]
fn a_message_in_a_pause_is_heard_by_each_system_once() {
    let mut game = Mixed::new(on_message::<Alarm>);
    assert_eq!(game.act("play.start").runs_in(2), (0, 0));
    game.act("play.pause").app.world_mut().write_message(Alarm);
    assert_eq!(game.runs_in(4), (0, 1));
    assert_eq!(game.act("play.pause").runs_in(4), (1, 0));
}

#[test]
fn a_message_of_a_stopped_play_is_owed_to_nobody() {
    for paused_frames in 0..2 {
        let mut game = Mixed::new(on_message::<Alarm>);
        game.act("play.start").runs_in(2);
        game.act("play.pause").app.world_mut().write_message(Alarm);
        game.runs_in(paused_frames);
        game.act("play.stop").runs_in(3);
        assert_eq!(game.act("play.start").runs_in(3), (0, 0));
    }
}

#[test]
fn a_change_while_frozen_is_still_news_to_the_stopped_system() {
    let mut game = Mixed::new(resource_changed::<Lamp>);
    game.act("play.start").runs_in(2);
    game.act("play.pause").app.insert_resource(Lamp(true));
    assert_eq!(game.runs_in(4), (0, 1));
    assert_eq!(game.act("play.pause").runs_in(4).0, 1);
}

#[test]
fn a_condition_that_only_looks_is_obeyed_as_it_stands() {
    let mut game = Mixed::new(resource_equals(Lamp(true)));
    assert_eq!(game.runs_in(2), (0, 0));
    game.app.insert_resource(Lamp(true));
    assert_eq!(game.runs_in(2), (0, 2));
    game.app.insert_resource(Lamp(false));
    assert_eq!(game.act("play.start").runs_in(2), (0, 0));
}
