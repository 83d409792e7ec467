//! The order in which parts spawn.

use rustc_hash::FxHashMap as HashMap;

use super::Part;
use crate::Problem;

/// How many ancestors a record may have. Bevy despawns a hierarchy, and passes visibility down it,
/// by recursion, so a deep enough one would overflow the stack.
const MAX_DEPTH: usize = 256;

/// Each part's index with its parent's: parents first, and siblings in their order.
pub fn tree_order<E>(
    parts: &[Part<E>],
    problems: &mut Vec<Problem>,
) -> Vec<(usize, Option<usize>)> {
    let is_flat = parts.iter().all(|it| it.parent().is_none());
    if is_flat {
        return (0..parts.len()).map(|index| (index, None)).collect();
    }
    let indices: HashMap<_, _> = (parts.iter().enumerate())
        .map(|(index, part)| (part.id(), index))
        .collect();
    let mut children = vec![Vec::new(); parts.len()];
    let (mut tops, mut nested) = (Vec::new(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        let parent = part.parent().and_then(|parent| {
            indices.get(parent).or_else(|| {
                let (instance, found) = (parent.rmatch_indices('/'))
                    .find_map(|(end, _)| indices.get_key_value(&parent[..end]))?;
                problems.push(part.problem(format!(
                    "the parent `{parent}` is gone from its prefab, so the entity is below `{instance}`"
                )));
                Some(found)
            })
        });
        match parent {
            Some(&parent) => {
                children[parent].push(index);
                nested.push(index);
            }
            None => tops.push(index),
        }
    }

    let (mut order, mut placed) = (Vec::with_capacity(parts.len()), vec![false; parts.len()]);
    // A nested part that no top reaches is in a cycle. A file cannot have one, but edits can make one.
    for top in tops.into_iter().chain(nested) {
        if let (false, Some(parent)) = (placed[top], parts[top].parent()) {
            let why = if indices.contains_key(parent) {
                "is part of a cycle"
            } else {
                "is not in the scene"
            };
            let message = format!("the parent `{parent}` {why}, so the entity is at the top level");
            problems.push(parts[top].problem(message));
        }
        let mut pending = vec![(top, None, 0)];
        while let Some((index, mut parent, mut depth)) = pending.pop() {
            if std::mem::replace(&mut placed[index], true) {
                continue;
            }
            if depth > MAX_DEPTH {
                problems.push(parts[index].problem(format!(
                    "the entity is more than {MAX_DEPTH} levels deep, so it was moved to the top level"
                )));
                (parent, depth) = (None, 0);
            }
            order.push((index, parent));
            let below = children[index].iter().rev();
            pending.extend(below.map(|&child| (child, Some(index), depth + 1)));
        }
    }
    order
}
