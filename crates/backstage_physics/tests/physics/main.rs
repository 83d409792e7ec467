//! A small Rapier game under the editor, in each place and mode in which a game can run Rapier.

mod clock;

use std::time::Duration;

use backstage_core::{
    EditorCorePlugin,
    action::ActionWorldExt,
    capture::{Shelf, duplicate},
};
use backstage_physics::RapierEditorPlugin;
use backstage_play::{PlayAppExt, PlayPlugin, StopReport};
use bevy::{
    ecs::system::RunSystemOnce, prelude::*, state::app::StatesPlugin, time::TimeUpdateStrategy,
};
use bevy_rapier3d::prelude::*;
use serde_json::{Value, json};

const DT: f32 = 1.0 / 64.0;

struct Game {
    app: App,
    floor: Entity,
}

fn app(rapier: Option<RapierPhysicsPlugin>) -> App {
    configured(rapier, |_| {})
}

fn configured(rapier: Option<RapierPhysicsPlugin>, configure: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin::default(),
        StatesPlugin,
        TransformPlugin,
    ))
    .add_plugins((EditorCorePlugin, PlayPlugin, RapierEditorPlugin))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
        DT,
    )));
    if let Some(rapier) = rapier {
        app.add_plugins(rapier);
    }
    configure(&mut app);
    app.finish();
    app.cleanup();
    app.update();
    app
}

/// The open editor on a game with a floor, once for each way of running Rapier.
fn games() -> impl Iterator<Item = Game> {
    let (dt, time_scale, substeps) = (DT, 1.0, 1);
    let fixed = TimestepMode::Fixed { dt, substeps };
    let interpolated = TimestepMode::Interpolated {
        dt,
        time_scale,
        substeps,
    };
    let rapier = RapierPhysicsPlugin::<NoUserData>::default;
    let ways = [
        (rapier(), TimestepMode::default()),
        (rapier(), fixed),
        (rapier(), interpolated),
        (rapier().in_fixed_schedule(), fixed),
    ];
    ways.into_iter().map(|(rapier, mode)| {
        let mut app = app(Some(rapier));
        app.insert_resource(mode);
        let floor = (
            Collider::cuboid(20.0, 0.5, 20.0),
            Transform::from_xyz(0.0, -0.5, 0.0),
        );
        let floor = app.world_mut().spawn(floor).id();
        let mut game = Game { app, floor };
        game.frames(2).act("editor.toggle").frames(1);
        game
    })
}

impl Game {
    fn frames(&mut self, count: u32) -> &mut Self {
        (0..count).for_each(|_| self.app.update());
        self
    }

    fn act(&mut self, action: &str) -> &mut Self {
        self.world().run_action(action, Value::Null).unwrap();
        self
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn ball(&mut self, at: Vec3, more: impl Bundle) -> Entity {
        let ball = (
            RigidBody::Dynamic,
            Collider::ball(0.5),
            Transform::from_translation(at),
        );
        self.world().spawn(ball).insert(more).id()
    }

    fn transform(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.world().get_mut(entity).unwrap()
    }

    fn place(&mut self, entity: Entity) -> Vec3 {
        self.world().get::<Transform>(entity).unwrap().translation
    }

    /// What a ray hits that falls straight down at `x`.
    fn below(&mut self, x: f32) -> Option<Entity> {
        let cast = move |rapier: ReadRapierContext| {
            let (from, filter) = (Vec3::new(x, 50.0, 0.0), QueryFilter::default());
            let hit = rapier
                .single()
                .unwrap()
                .cast_ray(from, Vec3::NEG_Y, 99.0, true, filter);
            hit.map(|(entity, _)| entity)
        };
        self.world().run_system_once(cast).unwrap()
    }

    fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world().query::<(Entity, &Name)>();
        names
            .iter(self.world())
            .find(|it| it.1.as_str() == name)
            .unwrap()
            .0
    }

    /// A ball that hangs on a rope of length 2 from a fixed one.
    fn pendulum(&mut self) -> (Entity, Entity) {
        let anchor = self.ball(Vec3::Y * 9.0, (RigidBody::Fixed, Name::new("Anchor")));
        let rope = ImpulseJoint::new(anchor, RopeJointBuilder::new(2.0));
        let bob = self.ball(Vec3::new(2.0, 9.0, 0.0), (rope, Name::new("Bob")));
        self.frames(2);
        (anchor, bob)
    }
}

#[test]
fn a_game_without_rapier_is_left_alone() {
    let mut app = app(None);
    for action in ["editor.toggle", "play.start", "play.stop"] {
        app.world_mut().run_action(action, Value::Null).unwrap();
        app.update();
    }
    assert!(!app.world().contains_resource::<TimestepMode>());
}

#[test]
fn nothing_falls_while_frozen_and_a_step_is_one_step() {
    for mut game in games() {
        let ball = game.ball(Vec3::Y * 5.0, Velocity::zero());
        assert_eq!(game.frames(10).place(ball), Vec3::Y * 5.0);
        game.act("play.step").frames(10);
        let speed = game.world().get::<Velocity>(ball).unwrap().linear.y;
        assert!((speed + 9.81 * DT).abs() < 1e-3, "{speed}");
        let mut configurations = game.world().query::<&RapierConfiguration>();
        assert!(
            configurations
                .single(game.world())
                .unwrap()
                .physics_pipeline_active
        );
    }
}

#[test]
fn the_time_scale_slows_the_simulation() {
    for mut game in games() {
        let ball = game.ball(Vec3::Y * 50.0, Velocity::zero());
        game.world()
            .run_action("play.time_scale", json!({"scale": 0.25}))
            .unwrap();
        game.act("play.start").frames(64);
        let speed = game.world().get::<Velocity>(ball).unwrap().linear.y;
        assert!((speed + 9.81 / 4.0).abs() < 0.2, "{speed}");
    }
}

#[test]
fn after_stop_a_moved_box_is_hit_where_it_is_and_starts_as_authored() {
    for mut game in games() {
        let thrown = Velocity::linear(Vec3::Z * 0.25);
        let ball = game.ball(Vec3::Y * 3.0, thrown);
        let first_landing = game.frames(1).act("play.start").frames(90).place(ball);
        assert!(first_landing.y < 0.6);
        assert_eq!(game.act("play.stop").place(ball), Vec3::Y * 3.0);
        assert_eq!(game.world().resource::<StopReport>().losses(), []);
        assert_eq!(game.below(0.0), Some(ball));

        game.frames(1).transform(ball).translation.x = 4.0;
        let floor = game.frames(1).floor;
        assert_eq!(
            (game.below(0.0), game.below(4.0)),
            (Some(floor), Some(ball))
        );
        assert_eq!(game.world().get(ball), Some(&thrown));
        let second_landing = game.act("play.start").frames(90).place(ball);
        assert!(second_landing.distance(first_landing + Vec3::X * 4.0) < 1e-2);
    }
}

#[test]
fn kinematic_bodies_and_attached_colliders_follow_edits() {
    for mut game in games() {
        let lift = game.ball(Vec3::Y * 3.0, RigidBody::KinematicPositionBased);
        let part = (
            Collider::ball(0.5),
            Transform::from_xyz(2.0, 0.0, 0.0),
            ChildOf(lift),
        );
        let part = game.world().spawn(part).id();
        game.frames(2).transform(lift).translation.x = 5.0;
        game.frames(2);
        assert_eq!((game.below(5.0), game.below(7.0)), (Some(lift), Some(part)));
        game.transform(part).translation.x = 4.0;
        assert_eq!(game.frames(2).below(9.0), Some(part));
    }
}

#[test]
fn a_body_without_a_velocity_component_keeps_its_momentum_over_stop() {
    for mut game in games() {
        let ball = game.ball(Vec3::Y * 50.0, ());
        game.act("play.start")
            .frames(30)
            .act("play.edit_here")
            .frames(1);
        let first = game.act("play.start").frames(10).place(ball);
        let second = game
            .act("play.stop")
            .frames(2)
            .act("play.start")
            .frames(10)
            .place(ball);
        assert!(first.distance(second) < 1e-3, "{first} {second}");
    }
}

#[test]
fn things_land_on_a_floor_that_was_deleted_and_brought_back() {
    for mut game in games() {
        let (floor, ball) = (game.floor, game.ball(Vec3::new(3.0, 2.0, 0.0), ()));
        let shelf = Shelf::take(game.world(), floor);
        assert_eq!(game.frames(1).below(0.0), None);
        assert!(game.act("play.start").frames(90).place(ball).y < -1.0);
        shelf.put_back(game.act("play.stop").frames(1).world());
        assert_eq!(game.frames(1).below(0.0), Some(floor));
        assert!(game.act("play.start").frames(90).place(ball).y > 0.4);
    }
}

#[test]
fn a_joint_holds_after_its_anchor_is_respawned_or_undeleted() {
    for mut game in games() {
        let (anchor, bob) = game.pendulum();
        game.act("play.start").frames(5).world().despawn(anchor);
        game.frames(5).act("play.stop").frames(1);
        assert!(game.act("play.start").frames(90).place(bob).y > 6.5);

        let anchor = game.act("play.stop").frames(1).named("Anchor");
        let shelf = Shelf::take(game.world(), anchor);
        shelf.put_back(game.frames(2).world());
        assert!(game.frames(2).act("play.start").frames(90).place(bob).y > 6.5);
    }
}

#[test]
fn a_duplicated_pendulum_hangs_from_its_own_anchor() {
    let mut game = games().next().unwrap();
    let (anchor, bob) = game.pendulum();
    let group = game
        .world()
        .spawn(Transform::default())
        .add_children(&[anchor, bob])
        .id();
    let copies = duplicate(game.world(), group).copies;
    let joint = game.world().get::<ImpulseJoint>(copies[&bob]).unwrap();
    assert_eq!(joint.parent, copies[&anchor]);
}

#[test]
fn a_scale_dragged_through_zero_leaves_no_nan() {
    for mut game in games() {
        let (_, bob) = game.pendulum();
        let group = game.world().spawn(Transform::default()).id();
        let ball = game.ball(Vec3::Y * 2.0, ChildOf(group));
        let scales = [0.5, 0.0, -0.5].map(Vec3::splat).into_iter();
        for scale in scales.chain([Vec3::new(1.0, 0.0, 1.0), Vec3::ONE]) {
            for entity in [bob, group] {
                game.transform(entity).scale = scale;
            }
            game.frames(2)
                .act("play.start")
                .frames(3)
                .act("play.pause")
                .frames(3);
            for entity in [bob, ball] {
                assert!(game.transform(entity).is_finite(), "{scale}");
            }
            assert_eq!(game.act("play.stop").frames(1).transform(bob).scale, scale);
        }
        assert!(game.act("play.start").frames(90).place(ball).y > 0.4);
    }
}
