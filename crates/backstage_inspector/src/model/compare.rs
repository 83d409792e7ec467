//! Where two values of one type differ, and carrying such a difference over to a third.

use backstage_scene::reflection::{is_indivisible, is_same};
use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{ReflectMut, ReflectRef, TypeRegistry},
};

use super::{
    change::ListEdit,
    number::{AXES, degrees_of},
    parts::{assign, extend_path, part, part_mut, variant_of},
};

/// Whether two values have the same parts, so that these can be compared one by one.
fn is_same_shape(a: &dyn PartialReflect, b: &dyn PartialReflect) -> bool {
    match (a.reflect_ref(), b.reflect_ref()) {
        (ReflectRef::List(a), ReflectRef::List(b)) => a.len() == b.len(),
        (ReflectRef::Map(_) | ReflectRef::Set(_) | ReflectRef::Opaque(_), _) => false,
        _ => variant_of(a) == variant_of(b),
    }
}

type Visit<'v> = dyn FnMut(&mut String, &dyn PartialReflect, &dyn PartialReflect) + 'v;

/// Visits the smallest parts that differ and can be set on their own.
fn walk(a: &dyn PartialReflect, b: &dyn PartialReflect, path: &mut String, visit: &mut Visit) {
    if values::equal(a, b) {
        return;
    }
    if is_same_shape(a, b) && !is_indivisible(a) {
        walk_parts(a, b, path, visit);
    } else if !is_same(a, b) {
        visit(path, a, b);
    }
}

fn walk_parts(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    path: &mut String,
    visit: &mut Visit,
) {
    let length = path.len();
    for (index, (of_a, of_b)) in (0..)
        .map_while(|it| part(a, it).zip(part(b, it)))
        .enumerate()
    {
        extend_path(path, a, index);
        walk(of_a, of_b, path, visit);
        path.truncate(length);
    }
}

/// The paths at which `before` must be set to become `after`.
pub(crate) fn changed_paths(
    before: &dyn PartialReflect,
    after: &dyn PartialReflect,
) -> Vec<String> {
    let mut paths = Vec::new();
    walk(before, after, &mut String::new(), &mut |path, _, _| {
        paths.push(path.clone())
    });
    paths
}

/// Visits the paths of the widgets that would show two values differently. That of an angle of a
/// rotation ends in `#X`, `#Y` or `#Z`.
pub(crate) fn mixed_paths(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    note: &mut dyn FnMut(&str),
) {
    fn refine(
        path: &mut String,
        a: &dyn PartialReflect,
        b: &dyn PartialReflect,
        note: &mut dyn FnMut(&str),
    ) {
        if let Some((a, b)) = a.try_downcast_ref().zip(b.try_downcast_ref()) {
            let (a, b) = (degrees_of(*a), degrees_of(*b));
            for axis in (0..3).filter(|it| a[*it] != b[*it]) {
                note(&format!("{path}#{}", AXES[axis]));
            }
            return;
        }
        note(path);
        if a.reflect_ref().as_list().is_ok() {
            walk_parts(a, b, path, &mut |path, a, b| refine(path, a, b, note));
        }
    }
    walk(a, b, &mut String::new(), &mut |path, a, b| {
        refine(path, a, b, note)
    });
}

/// Changes `own` where `after` differs from `before`, and nowhere else.
pub(crate) fn merge(
    own: &mut dyn PartialReflect,
    before: &dyn PartialReflect,
    after: &dyn PartialReflect,
    types: &TypeRegistry,
) {
    if is_same(before, after) {
        return;
    }
    if merge_list(own, before, after, types).is_some() {
        return;
    }
    let copy = |it| values::copy(it, types).map(PartialReflect::into_partial_reflect);
    let is_divisible =
        is_same_shape(before, after) && is_same_shape(own, after) && !is_indivisible(after);
    match (own.reflect_mut(), before.reflect_ref(), after.reflect_ref()) {
        (ReflectMut::Map(own), ReflectRef::Map(before), ReflectRef::Map(after)) => {
            own.retain(&mut |key, _| before.get(key).is_none() || after.get(key).is_some());
            for (key, new) in after.iter() {
                match (before.get(key), own.get_mut(key)) {
                    (Some(old), Some(slot)) => merge(slot, old, new, types),
                    (Some(old), None) if is_same(old, new) => {}
                    // Adding a key is no reason to lose what another entity has under it.
                    (None, Some(_)) => {}
                    _ => drop(
                        copy(key)
                            .zip(copy(new))
                            .map(|(key, new)| own.insert_boxed(key, new)),
                    ),
                }
            }
        }
        (ReflectMut::Set(own), ReflectRef::Set(before), ReflectRef::Set(after)) => {
            own.retain(&mut |item| !before.contains(item) || after.contains(item));
            for item in after
                .iter()
                .filter(|it| !before.contains(*it))
                .filter_map(copy)
            {
                own.insert_boxed(item);
            }
        }
        _ if is_divisible => {
            let pairs = (0..).map_while(|it| part(before, it).zip(part(after, it)));
            for (index, (old, new)) in pairs.enumerate() {
                if let Some(slot) = part_mut(own, index) {
                    merge(slot, old, new, types);
                }
            }
        }
        _ => _ = assign(own, after, types),
    }
}

/// None unless the values are lists, in which items were added at the end, or one was removed or changed.
fn merge_list(
    own: &mut dyn PartialReflect,
    before: &dyn PartialReflect,
    after: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Option<()> {
    let own = own.reflect_mut().as_list().ok()?;
    let (old, new) = (
        before.reflect_ref().as_list().ok()?,
        after.reflect_ref().as_list().ok()?,
    );
    let at = (old.iter().zip(new.iter()))
        .take_while(|(a, b)| is_same(*a, *b))
        .count();
    let goes_on_alike = |from_old: usize, from_new: usize| {
        let mut rest = old.iter().skip(from_old).zip(new.iter().skip(from_new));
        old.len() + from_new == new.len() + from_old && rest.all(|(a, b)| is_same(a, b))
    };
    let edit = if at == old.len() {
        let added = new
            .iter()
            .skip(at)
            .map(|it| Some(values::copy(it, types)?.into()));
        ListEdit::Append(added.collect::<Option<_>>()?)
    } else if goes_on_alike(at + 1, at) {
        ListEdit::Remove(at)
    } else if goes_on_alike(at + 1, at + 1) {
        if let Some(slot) = own.get_mut(at) {
            merge(slot, old.get(at)?, new.get(at)?, types);
        }
        return Some(());
    } else {
        return None;
    };
    edit.apply(own, types);
    Some(())
}
