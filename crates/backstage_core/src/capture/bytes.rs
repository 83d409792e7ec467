//! The byte route, for types such as `struct Brick;` and `struct Score(u32)` that derive nothing.
//! This is the project's only `unsafe` code.
//!
//! # Why a copy of the bytes is a valid value
//!
//! A type without drop glue owns no allocation, so a second instance cannot free anything twice,
//! and overwriting an instance leaks nothing. The bytes are moved as `MaybeUninit<u8>`, which keeps
//! padding undefined and pointers usable, and they are never compared or searched. They go back
//! only into a value with the same [`ComponentId`] in the world that they came from, or in its
//! mirror. Callers hold the world exclusively, so no atomic or lock inside is in use meanwhile.
//!
//! # Where the argument ends
//!
//! A type can keep a promise that the compiler does not see: a raw pointer or `ManuallyDrop` whose
//! target it frees by hand, or a `&'static mut` that must stay unique. Bringing back an old value
//! breaks that promise. All of these need room for a pointer, so this route is preferred only for
//! types aligned too loosely to hold one (short of `repr(packed)`). For other types it is the last
//! resort, taken for the game's own alone, and the game can refuse it by type or altogether.
#![expect(unsafe_code, reason = "nothing safe copies a type without knowing it")]

use std::{alloc::Layout, mem::MaybeUninit, ptr, ptr::NonNull};

use bevy::{
    ecs::{
        change_detection::{ComponentTicks, MaybeLocation},
        component::{ComponentId, ComponentInfo},
        entity::{ComponentCloneCtx, SourceComponent},
        relationship::RelationshipAccessor,
    },
    prelude::*,
    ptr::{OwningPtr, Ptr},
};

use super::holders::Holders;

/// Proof that a component or resource has no drop glue.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    id: ComponentId,
    layout: Layout,
    /// Where a relationship keeps its `Entity`.
    entity_offset: Option<usize>,
}

impl Plain {
    pub fn of(info: &ComponentInfo) -> Option<Self> {
        let entity_offset = match info.relationship_accessor() {
            Some(RelationshipAccessor::Relationship {
                entity_field_offset,
                ..
            }) => Some(*entity_field_offset),
            _ => None,
        };
        (info.drop().is_none() && info.is_send_and_sync()).then(|| Self {
            id: info.id(),
            layout: info.layout().pad_to_align(),
            entity_offset,
        })
    }

    /// Makes sure that `world` means the same by the id as the world that gave the proof.
    fn check(self, world: &World) {
        let same = (world.components().get_info(self.id).and_then(Self::of))
            .is_some_and(|it| it.layout == self.layout && it.entity_offset == self.entity_offset);
        assert!(same, "a copy is being used on a world that it is not from");
    }
}

/// Whether a type is aligned too loosely to hold a pointer or an `Entity`.
pub(super) fn is_pointer_free(info: &ComponentInfo) -> bool {
    info.layout().align() < align_of::<usize>().min(align_of::<Entity>())
}

/// Copies the ticks of a component in one piece, if its holders are a whole table that stores it.
pub(super) fn ticks_of_table(id: ComponentId, from: Holders) -> Option<Vec<ComponentTicks>> {
    let table = from.table?.1;
    let added = table.get_added_ticks_slice_for(id)?;
    let both = added.iter().zip(table.get_changed_ticks_slice_for(id)?);
    // SAFETY: nothing can write to the ticks while `from` borrows the world.
    let ticks = both.map(|(added, changed)| unsafe { (*added.get(), *changed.get()) });
    Some(
        ticks
            .map(|(added, changed)| ComponentTicks { added, changed })
            .collect(),
    )
}

/// Copies of values of one plain type.
pub(super) struct ByteColumn {
    plain: Plain,
    bytes: Vec<MaybeUninit<u8>>,
    rows: usize,
}

impl ByteColumn {
    /// Copies a component of all these entities, which must have it.
    pub fn of_components(plain: Plain, from: Holders) -> Self {
        let values = from.iter().filter_map(|it| it.get_by_id(plain.id).ok());
        Self::of_table(plain, from)
            .unwrap_or_else(|| Self::of(plain, from.world, values, from.iter().len()))
    }

    /// The same in one piece, if they are a whole table that stores the component.
    fn of_table(plain: Plain, from: Holders) -> Option<Self> {
        plain.check(from.world);
        let (table, first) = (from.table?.1, from.iter().next()?.location().table_row);
        let rows = table.entities().len();
        // SAFETY: `first` is row 0 of this table, whose column has `rows` values side by side.
        let bytes = unsafe {
            let start = table.get_component(plain.id, first)?.as_ptr();
            std::slice::from_raw_parts(start.cast(), rows * plain.layout.size()).to_vec()
        };
        Some(Self { plain, bytes, rows })
    }

    /// Copies a resource, as row 0.
    pub fn of_resource(plain: Plain, world: &World) -> Self {
        let value = world.get_resource_by_id(plain.id);
        Self::of(plain, world, value.into_iter(), 1)
    }

    fn of<'a>(
        plain: Plain,
        world: &World,
        values: impl Iterator<Item = Ptr<'a>>,
        expected: usize,
    ) -> Self {
        plain.check(world);
        let bytes = Vec::with_capacity(plain.layout.size() * expected);
        let mut column = Self {
            plain,
            bytes,
            rows: 0,
        };
        values.for_each(|value| column.put(column.rows, value));
        column
    }

    /// Copies the entity's component over a row, or into the next one.
    pub fn write(&mut self, row: usize, world: &World, entity: Entity) {
        self.plain.check(world);
        if let Ok(value) = world.entity(entity).get_by_id(self.plain.id) {
            self.put(row, value);
        }
    }

    /// `value` must have been looked up by this column's id, in a world that has been checked.
    fn put(&mut self, row: usize, value: Ptr) {
        let size = self.plain.layout.size();
        // SAFETY: both callers look the value up by `plain.id`, so it spans `size` bytes.
        let value = unsafe { std::slice::from_raw_parts(value.as_ptr().cast(), size) };
        if row < self.rows {
            self.bytes[row * size..][..size].copy_from_slice(value);
        } else {
            self.bytes.extend_from_slice(value);
            self.rows += 1;
        }
    }

    /// A column with a copy of one row.
    pub fn one_row(&self, row: usize) -> Self {
        assert!(row < self.rows);
        let size = self.plain.layout.size();
        Self {
            plain: self.plain,
            bytes: self.bytes[row * size..][..size].to_vec(),
            rows: 1,
        }
    }

    /// The entity at the other end, if the type is a relationship.
    pub fn related(&self, row: usize) -> Option<Entity> {
        let start = row * self.plain.layout.size() + self.plain.entity_offset?;
        let field = &self.bytes[start..][..size_of::<Entity>()];
        // SAFETY: Bevy guarantees an `Entity` at this offset.
        Some(unsafe { field.as_ptr().cast::<Entity>().read_unaligned() })
    }

    /// Writes a copy over the entity's component, if it has it and it is mutable.
    pub fn overwrite(&self, row: usize, entity: &mut EntityWorldMut) {
        self.plain.check(entity.world());
        if let Ok(live) = entity.get_mut_by_id(self.plain.id) {
            // SAFETY: the destination is a value of this type, borrowed exclusively.
            unsafe { self.copy_to(row, live.into_inner().as_ptr()) };
        }
    }

    /// Inserts a copy. The `Entity` of a relationship goes through `map`.
    pub fn insert(&self, row: usize, entity: &mut EntityWorldMut, map: &dyn Fn(Entity) -> Entity) {
        self.plain.check(entity.world());
        self.with_copy(row, |value| {
            if let Some(offset) = self.plain.entity_offset {
                // SAFETY: Bevy guarantees an `Entity` at this offset, and the copy is ours.
                unsafe {
                    let related = value.as_ptr().add(offset).cast::<Entity>();
                    related.write_unaligned(map(related.read_unaligned()));
                }
            }
            // SAFETY: the id names this type in the entity's world, as checked above.
            unsafe { entity.insert_by_id(self.plain.id, value) };
        });
    }

    /// Inserts the copy of a resource, or writes it over the present one.
    pub fn insert_resource(&self, world: &mut World) {
        self.plain.check(world);
        self.with_copy(0, |value| {
            // SAFETY: the id names this type in the world, as checked above.
            unsafe { world.insert_resource_by_id(self.plain.id, value, MaybeLocation::caller()) };
        });
    }

    fn with_copy(&self, row: usize, consume: impl FnOnce(OwningPtr)) {
        let (size, align) = (self.plain.layout.size(), self.plain.layout.align());
        let mut room = vec![MaybeUninit::<u8>::uninit(); size + align];
        let padding = room.as_ptr().addr().wrapping_neg() % align;
        let start = NonNull::from(&mut room[padding..]).cast::<u8>();
        // SAFETY: `start` is aligned, has `size` bytes after it, and outlives the pointer.
        consume(unsafe {
            self.copy_to(row, start.as_ptr());
            OwningPtr::new(start)
        });
    }

    /// # Safety
    ///
    /// `destination` must be valid for writing one value of this type.
    unsafe fn copy_to(&self, row: usize, destination: *mut u8) {
        assert!(row < self.rows);
        let size = self.plain.layout.size();
        let source = &self.bytes[row * size..][..size];
        // SAFETY: the source is `size` bytes of our own, and the caller vouches for the rest.
        unsafe { ptr::copy_nonoverlapping(source.as_ptr(), destination.cast(), size) };
    }
}

/// Hands a value that [`ByteColumn::insert`] has staged on to the entity being cloned to.
pub(super) fn pass_on(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if Plain::of(context.component_info()).is_some() {
        // SAFETY: the pointer is that of the component being cloned, which has no drop glue.
        unsafe { context.write_target_component_ptr(source.ptr()) };
    }
}
