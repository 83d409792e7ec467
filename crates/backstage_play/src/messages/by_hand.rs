//! Ages message buffers one by one, for a freeze in which Bevy's swap of them all cannot be used.
//!
//! That takes a buffer's type, so it reaches only those that have been named. The others are
//! watched, in case one of them grows.

use std::any::TypeId;

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId},
    input::{gamepad, gestures, keyboard, mouse},
    picking::{backend::PointerHits, pointer::PointerInput},
    prelude::*,
    utils::TypeIdMap,
    window::{self, WindowEvent},
};

use super::BUFFERS;

/// About a second of frames with a write in each.
const MAX_WRITES: u8 = 64;

/// The swap of each buffer that ages in any freeze.
#[derive(Resource, Default)]
pub(crate) struct Aging(TypeIdMap<fn(&mut World)>);

impl Aging {
    pub fn add<M: Message>(&mut self) {
        self.0.insert(TypeId::of::<Messages<M>>(), |world| {
            if let Some(mut buffer) = world.get_resource_mut::<Messages<M>>() {
                buffer.update();
            }
        });
    }
}

/// The buffers that have not been named, each with its full name.
pub(super) fn unnamed(world: &World) -> impl Iterator<Item = (ComponentId, DebugName)> {
    let named = &world.resource::<Aging>().0;
    (world.iter_resources().map(|(info, _)| info))
        .filter(|info| info.type_id().is_some_and(|it| !named.contains_key(&it)))
        .map(|info| (info.id(), info.name()))
        .filter(|(_, name)| name.starts_with(BUFFERS))
}

pub(super) fn age(world: &mut World) {
    world.resource_scope(|world, aging: Mut<Aging>| aging.0.values().for_each(|age| age(world)));
}

/// Counts the frames in which each unnamed buffer is written to.
pub(super) struct Watch {
    writes: Vec<(ComponentId, u8)>,
    looked: Tick,
}

impl Watch {
    pub fn begin(world: &mut World) -> Self {
        Self {
            writes: unnamed(world).map(|(id, _)| (id, 0)).collect(),
            looked: world.increment_change_tick(),
        }
    }

    /// A buffer that has begun to pile up, if there is one by this frame.
    pub fn find_pile(&mut self, world: &mut World) -> Option<ComponentId> {
        let now = world.increment_change_tick();
        let since = std::mem::replace(&mut self.looked, now);
        for (id, writes) in &mut self.writes {
            let ticks = world.get_resource_change_ticks_by_id(*id);
            *writes += u8::from(ticks.is_some_and(|it| it.is_changed(since, now)));
            if *writes > MAX_WRITES {
                return Some(*id);
            }
        }
        None
    }
}

/// Names what is written while someone works in the editor.
pub(super) fn plugin(app: &mut App) {
    let mut aging = app.world_mut().get_resource_or_init::<Aging>();
    macro_rules! add {
        ($($message:ty),* $(,)?) => {$(aging.add::<$message>();)*};
    }
    add! {
        keyboard::KeyboardInput, keyboard::KeyboardFocusLost, TouchInput,
        mouse::MouseButtonInput, mouse::MouseMotion, mouse::MouseWheel,
        gestures::DoubleTapGesture, gestures::PanGesture, gestures::PinchGesture,
        gestures::RotationGesture,
        gamepad::GamepadEvent, gamepad::RawGamepadEvent, gamepad::GamepadButtonStateChangedEvent,
        gamepad::GamepadAxisChangedEvent, gamepad::RawGamepadAxisChangedEvent,
        gamepad::GamepadButtonChangedEvent, gamepad::RawGamepadButtonChangedEvent,
    }
    add! {
        WindowEvent, CursorMoved, CursorEntered, CursorLeft, Ime, FileDragAndDrop, WindowMoved,
        window::WindowResized, window::WindowFocused, window::WindowOccluded, window::RequestRedraw,
    }
    add! {
        PointerInput, PointerHits, Pointer<Over>, Pointer<Out>, Pointer<Move>, Pointer<Scroll>,
        Pointer<Press>, Pointer<Release>, Pointer<Click>, Pointer<Cancel>,
        Pointer<DragStart>, Pointer<Drag>, Pointer<DragEnd>, Pointer<DragDrop>,
        Pointer<DragEnter>, Pointer<DragOver>, Pointer<DragLeave>,
    }
    add! {
        AssetEvent<Image>, AssetEvent<Mesh>, AssetEvent<Font>, AssetEvent<TextureAtlasLayout>,
        AssetEvent<Scene>, AssetEvent<DynamicScene>,
    }
}
