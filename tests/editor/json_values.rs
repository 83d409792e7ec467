//! The JSON that `entity.set` and `entity.spawn` take for a value.

use std::collections::{HashMap, HashSet};

use bevy::{prelude::*, reflect::serde::TypedReflectSerializer};
use bevy_backstage::json;
use serde::{Deserialize, Serialize};

use crate::common::*;

#[test]
fn what_an_object_leaves_out_stays_also_inside_an_enum() {
    let mut editor = open(|_| {});
    let lens = json!({ "Perspective": { "near": 0.5, "far": 70 } });
    let light = json!({ "color": { "Srgba": { "red": 0, "green": 0, "blue": 1, "alpha": 1 } } });
    editor.act(
        "entity.spawn",
        json!({ "name": "A", "components": { "PointLight": light, "Projection": lens } }),
    );
    set_field(
        &mut editor,
        "A",
        "PointLight.color",
        json!({ "Srgba": { "red": 0.5 } }),
    );
    assert_eq!(
        editor.get::<PointLight>("A").color,
        Color::srgb(0.5, 0.0, 1.0)
    );
    editor.act("entity.set", json!({ "entity": "A", "component": "Projection", "value": { "Perspective": { "fov": 1 } } }));
    assert!(
        matches!(editor.get("A"), Projection::Perspective(it) if (it.fov, it.near, it.far) == (1.0, 0.5, 70.0))
    );
}

#[derive(Component, Reflect, Clone, Default, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Strongbox {
    r#type: u8,
    lid: Lid,
    keys: HashSet<KeyNumber>,
    prices: HashMap<KeyNumber, u32>,
    picture: Handle<Image>,
}

#[derive(Reflect, Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Lid {
    is_open: bool,
    hinges: u8,
}

#[derive(Reflect, Clone, Debug, Hash, PartialEq, Eq)]
#[reflect(Hash, PartialEq)]
struct KeyNumber(u32);

#[test]
fn a_value_is_read_as_bevy_writes_it_and_saved() {
    let mut editor = open(|app| _ = app.register_type::<Strongbox>());
    let chest = Strongbox {
        r#type: 2,
        lid: Lid {
            is_open: true,
            hinges: 2,
        },
        keys: [KeyNumber(1), KeyNumber(2)].into(),
        prices: [(KeyNumber(1), 5)].into(),
        picture: default(),
    };
    let types = editor.world().resource::<AppTypeRegistry>().clone();
    let value = serde_json::to_value(TypedReflectSerializer::new(&chest, &types.read())).unwrap();
    editor.act(
        "entity.spawn",
        json!({ "name": "A", "components": { "Strongbox": value } }),
    );
    assert_eq!(editor.get::<Strongbox>("A"), &chest);

    let mistyped =
        json!({ "entity": "A", "component": "Strongbox", "path": "lid", "value": { "hings": 3 } });
    assert!(refusal(&mut editor, "entity.set", mistyped).contains("no field"));
    set_field(&mut editor, "A", "Strongbox.lid", json!({ "isOpen": true }));
    editor.click("A");
    editor.fill("Type", "7");
    editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(
        editor.get::<Strongbox>("A"),
        &Strongbox { r#type: 7, ..chest }
    );
}

#[test]
fn the_hook_of_an_immutable_component_never_meets_it_half_set() {
    #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
    #[reflect(Component)]
    #[component(immutable)]
    struct Square {
        x: u8,
        y: u8,
    }
    #[derive(Resource, Default)]
    struct Seen(Vec<Square>);

    let mut editor = open(|app| {
        app.register_type::<Square>().init_resource::<Seen>();
        app.world_mut()
            .spawn((Name::new("A"), Square { x: 0, y: 0 }));
        app.add_observer(
            |_: On<Insert, Square>, it: Single<&Square>, mut seen: ResMut<Seen>| seen.0.push(**it),
        );
    });
    editor.act(
        "entity.set",
        json!({ "entity": "A", "component": "Square", "value": { "x": 3, "y": 4 } }),
    );
    assert_eq!(editor.world().resource::<Seen>().0, [Square { x: 3, y: 4 }]);
}
