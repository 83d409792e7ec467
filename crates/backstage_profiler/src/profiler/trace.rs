//! The timed frames in Chrome's trace format, which Perfetto also opens.

use std::{
    collections::{BTreeSet, VecDeque},
    time::Instant,
};

use backstage_play::probe::thread_name;
use serde_json::{Value, json};

use super::Frame;
use crate::owners;

/// No thread has this number.
const FRAMES_TRACK: u32 = 1 << 20;

/// Written event by event, since a tree of a few hundred thousand values would take far more memory.
pub(super) fn chrome(frames: &VecDeque<Frame>) -> String {
    let all = frames.iter().map(|it| &it.times);
    let starts = all.flat_map(|it| it.runs.iter().map(|it| it.start).chain([it.start]));
    let origin = starts.min().unwrap_or_else(Instant::now);
    let micros = |from: Instant, to: Instant| (to - from).as_nanos() as f64 / 1e3;
    let span = |name: &str, kind: &str, track: u32, (start, end), args: Value| {
        let (ts, dur) = (micros(origin, start), micros(start, end));
        json!({ "name": name, "cat": kind, "ph": "X", "pid": 1, "tid": track, "ts": ts, "dur": dur, "args": args })
    };
    let (mut events, mut threads) = (Vec::new(), BTreeSet::new());
    let mut add = |event: Value| events.push(event.to_string());
    for Frame { number, times, .. } in frames {
        add(span(
            &format!("Frame {number}"),
            "frame",
            FRAMES_TRACK,
            (times.start, times.end),
            json!({}),
        ));
        for it in &times.schedules {
            add(span(
                &format!("{:?}", it.label),
                "schedule",
                FRAMES_TRACK,
                (it.start, it.end),
                json!({}),
            ));
        }
        for run in &times.runs {
            let mut args = json!({ "schedule": &*run.system.schedule });
            if times.counts_allocations {
                args["allocations"] = run.allocations.count.into();
                args["allocated_bytes"] = run.allocations.bytes.into();
            }
            threads.insert(run.thread);
            add(span(
                run.system.name,
                owners::name(run.system.owner),
                run.thread,
                (run.start, run.end),
                args,
            ));
        }
    }
    let names = threads.into_iter().map(|it| (it, thread_name(it)));
    for (track, name) in names.chain([(FRAMES_TRACK, "Frames".to_owned())]) {
        add(
            json!({ "name": "thread_name", "ph": "M", "pid": 1, "tid": track, "args": { "name": name } }),
        );
    }
    format!(
        "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n",
        events.join(",\n")
    )
}
