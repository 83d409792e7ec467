//! A game that adds to the editor: a panel, actions in a menu and the context menu, a tool, a
//! drawer, an inspector, preferences, and kinds of asset.
//!
//! `cargo run --example extend`

use bevy::prelude::*;
use bevy_backstage::{extend::*, json, prelude::*};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EditorPlugins, game, editor_extensions))
        .insert_resource(EditorSettings::default().opening_at_launch())
        .run()
}

/// Somebody who can be hurt.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Vigour {
    /// What is left.
    #[reflect(@InRange::at_least(0.0))]
    pub current: f32,
    /// What healing gives back.
    #[reflect(@InRange::at_least(1.0))]
    pub most: f32,
}

/// Whose side a unit is on.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    /// The player's.
    #[default]
    Blue,
    /// The other.
    Red,
}

/// One of the figures on the field.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Soldier {
    /// Whose side it is on.
    pub team: Side,
}

/// An asset of the game. The editor creates, edits, undoes and saves its files.
#[derive(Asset, Reflect, Default)]
#[reflect(Default)]
pub struct Weapon {
    damage: u32,
    #[reflect(@InUnit("m"))]
    reach: f32,
}

#[derive(Resource)]
struct Figure(Handle<Mesh>, Handle<StandardMaterial>);

/// The game, which knows nothing of the editor.
pub fn game(app: &mut App) {
    app.register_asset_file::<Weapon>("weapon.ron");
    let world = app.world_mut();
    let (figure, clay) = (
        world.add_asset(Capsule3d::default()),
        world.add_asset::<StandardMaterial>(Color::srgb(0.8, 0.6, 0.4)),
    );
    let (field, grass) = (
        world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(8.0))),
        world.add_asset::<StandardMaterial>(Color::srgb(0.3, 0.5, 0.3)),
    );
    let view = Transform::from_xyz(0.0, 7.0, 14.0).looking_at(Vec3::ZERO, Vec3::Y);
    world.spawn((Name::new("Camera"), Camera3d::default(), view));
    world.spawn((
        Name::new("Sun"),
        DirectionalLight::default(),
        view.with_translation(Vec3::Y * 5.0),
    ));
    world.spawn((Name::new("Field"), Mesh3d(field), MeshMaterial3d(grass)));
    for (name, team, x, current) in [
        ("Archer", Side::Blue, -3.0, 35.0),
        ("Knight", Side::Red, 3.0, 80.0),
    ] {
        let looks = (
            Mesh3d(figure.clone()),
            MeshMaterial3d(clay.clone()),
            Transform::from_xyz(x, 1.0, 0.0),
        );
        world.spawn((
            Name::new(name),
            Soldier { team },
            Vigour {
                current,
                most: 100.0,
            },
            looks,
        ));
    }
    world.insert_resource(Figure(figure, clay));
}

/// What the game adds to the editor.
pub fn editor_extensions(app: &mut App) {
    let heal = Action::new("army.heal", "Heal", heal)
        .description("Gives the selected units all their health back")
        .offered_if(Selection::is_not_empty)
        .shortcut("Ctrl+Shift+H")
        .menu("Army", 0)
        .in_context_menu(600);
    let recruit = Action::new("army.recruit", "Recruit", |world, _: NoParams| {
        world.resource_mut::<Recruiting>().0 ^= true;
        Ok(())
    });
    let recruit = recruit
        .description("While on, a click in the Scene view puts a unit there")
        .checked_if(|world| world.resource::<Recruiting>().0);
    let orders = AssetKind::new("Orders", ["orders.txt"])
        .with_icon(icons::SCROLL)
        .with_template("Hold the line.\n");

    app.init_resource::<Recruiting>()
        .add_preferences::<Recruits>("Army")
        .add_action(heal)
        .add_action(recruit.menu("Army", 1))
        .add_toolbar_button(ToolbarButton::new("army.recruit", icons::USER_PLUS).starting_a_group())
        .add_scene_tool(recruit_on_click)
        .add_panel(Panel::new(
            "roster",
            "Roster",
            icons::USERS,
            DockSlot::Bottom,
            show_roster,
        ))
        .add_drawer::<Side>(draw_team)
        .add_inspector::<Vigour>(inspect_health)
        .add_asset_kind(orders);
}

/// Changes go through edits, so they undo and are saved.
fn heal(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let mut edits = Vec::new();
    for entity in targets.find(world)? {
        if let Some(most) = world.get::<Vigour>(entity).map(|it| it.most) {
            edits.push(Edit::set::<Vigour>(
                RuntimeId::of(world, entity),
                "current",
                most,
            ));
        }
    }
    Ok(commit(world, Transaction::new("Heal", edits))?)
}

#[derive(Resource, Default)]
struct Recruiting(bool);

#[derive(Resource, Reflect, Default)]
struct Recruits {
    /// The side that new units are on.
    team: Side,
}

fn recruit_on_click(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let Some(pointer) = view
        .hover_pos()
        .filter(|_| world.resource::<Recruiting>().0)
    else {
        return false;
    };
    ui.painter()
        .circle_stroke(pointer, 10.0, (2.0, theme::scene_colors().accent));
    if view.clicked() {
        let place = Transform::from_translation(landing_point(world, sight, pointer) + Vec3::Y);
        let (Figure(mesh, material), Recruits { team }) = (world.resource(), world.resource());
        let components = vec![
            Edit::component(place),
            Edit::component(Mesh3d(mesh.clone())),
            Edit::component(MeshMaterial3d(material.clone())),
            Edit::component(Soldier { team: *team }),
            Edit::component(Vigour {
                current: 100.0,
                most: 100.0,
            }),
        ];
        if let Err(error) = spawn_selected(world, "Recruit", None, components) {
            world.resource_mut::<Notices>().error(error);
        }
    }
    true
}

fn show_roster(ui: &mut egui::Ui, world: &mut World) {
    let mut units = world.query::<(Entity, &Name, &Soldier, &Vigour)>();
    let row = |(entity, name, unit, health): (Entity, &Name, &Soldier, &Vigour)| {
        (
            name.to_string(),
            entity,
            format!("{:?}, {:.0} left", unit.team, health.current),
        )
    };
    let mut rows: Vec<_> = units.iter(world).map(row).collect();
    rows.sort();
    for (name, entity, note) in rows {
        let row = widgets::ListRow::new(icons::USER, &name)
            .note(&note)
            .selected(Selection::contains(world, entity));
        if row
            .show(ui, ui.id().with(entity), egui::Sense::click())
            .0
            .clicked()
        {
            world.run_action_or_notify("selection.set", json!({ "entities": [entity.to_bits()] }));
        }
    }
}

/// Two buttons, where the grid would have a list.
fn draw_team(ui: &mut egui::Ui, _: &World, team: &mut Side) -> bool {
    let before = *team;
    ui.selectable_value(team, Side::Blue, "Blue");
    ui.selectable_value(team, Side::Red, "Red");
    *team != before
}

fn inspect_health(ui: &mut egui::Ui, health: &mut Inspected<Vigour>) {
    health.default_grid(ui);
    health.row(ui, "Condition", |ui, health| {
        if ui.button("Halve").clicked() {
            health.current /= 2.0;
        }
        ui.add(egui::ProgressBar::new(health.current / health.most.max(1.0)).show_percentage());
    });
}
