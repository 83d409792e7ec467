//! The simulation keeps to the game's clock, and the game keeps its own switch.

use crate::*;

#[test]
fn a_step_is_a_whole_step_at_any_time_scale() {
    for mut game in games() {
        let ball = game.ball(Vec3::Y * 50.0, Velocity::zero());
        game.world()
            .run_action("play.time_scale", json!({"scale": 0.0}))
            .unwrap();
        game.act("play.start").frames(4);
        assert_eq!(game.place(ball), Vec3::Y * 50.0);
        game.act("play.step").frames(3);
        let speed = game.world().get::<Velocity>(ball).unwrap().linear.y;
        assert!((speed + 9.81 * DT).abs() < 1e-3, "{speed}");
    }
}

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Level,
}

#[test]
fn a_transition_while_frozen_switches_the_simulation_without_running_it() {
    for is_active in [false, true] {
        for mut game in games() {
            let ball = game.ball(Vec3::Y * 50.0, ());
            let switch = move |mut it: Single<&mut RapierConfiguration>| {
                it.physics_pipeline_active = is_active;
            };
            (game.app.init_state::<Screen>()).add_systems(OnEnter(Screen::Level), switch);
            game.frames(2)
                .app
                .insert_resource(NextState::Pending(Screen::Level));
            assert_eq!(game.frames(2).place(ball), Vec3::Y * 50.0);
            let has_fallen = game.act("play.start").frames(4).place(ball).y < 50.0;
            assert_eq!(has_fallen, is_active);
        }
    }
}

#[test]
fn nothing_falls_while_the_level_to_open_in_loads() {
    let spawn = |mut commands: Commands| {
        commands.spawn((
            RigidBody::Dynamic,
            Collider::ball(0.5),
            Transform::default(),
        ));
    };
    let (dt, substeps) = (DT, 1);
    let mut app = configured(Some(RapierPhysicsPlugin::default()), |app| {
        app.insert_resource(TimestepMode::Fixed { dt, substeps })
            .init_state::<Screen>()
            .add_systems(OnEnter(Screen::Level), spawn)
            .open_editor_in(Screen::Level);
    });
    (0..20).for_each(|_| app.update());
    let mut bodies = app
        .world_mut()
        .query_filtered::<&Transform, With<RigidBody>>();
    assert_eq!(bodies.single(app.world()).unwrap().translation, Vec3::ZERO);
}
