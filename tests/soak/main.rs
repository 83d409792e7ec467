//! A seeded monkey uses the examples as no user would, and nothing may give.
//!
//! Each run is a process of its own, with a copy of the assets. `docs/testing.md` has the variables that
//! make a long soak of the short ones here.

mod checks;
#[cfg(target_os = "linux")]
#[path = "../editor/windowed/display.rs"]
mod display;
mod games;
mod hands;
mod monkey;
mod parameters;
mod sweep;

use std::{
    env, fs,
    process::{Command, ExitStatus},
    str::FromStr,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use games::Game;
use monkey::Monkey;

/// Set for the copy of this program that is to do one run, to its seed.
const RUN: &str = "BACKSTAGE_SOAK_RUN";
/// A run that takes no step for this long hangs.
const PATIENCE: Duration = Duration::from_secs(180);

fn setting<T: FromStr>(name: &str) -> Option<T> {
    env::var(name).ok()?.parse().ok()
}

/// In the copy, the game and the monkey of its run.
fn own_run(steps: usize) -> Option<(Game, Monkey)> {
    let seed = setting(RUN)?;
    let steps = setting("BACKSTAGE_SOAK_STEPS").unwrap_or(steps);
    Some((Game::of(seed), Monkey::new(seed, steps)))
}

/// Returns none if it hung.
fn watch(mut command: Command, output: &fs::File) -> Option<ExitStatus> {
    let file = || output.try_clone().unwrap();
    let mut child = command.stdout(file()).stderr(file()).spawn().unwrap();
    let mut progress = (0, Instant::now());
    while progress.1.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait().unwrap() {
            return Some(status);
        }
        let length = output.metadata().unwrap().len();
        if length > progress.0 {
            progress = (length, Instant::now());
        }
        thread::sleep(Duration::from_millis(100));
    }
    _ = (child.kill(), child.wait());
    None
}

/// Has a copy of this program run a test with one seed, and says whether that passed.
fn passes(test: &str, seed: u64, folder: &std::path::Path, display: Option<&str>) -> bool {
    let assets = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
    backstage_testing::copy_folder(assets.as_ref(), &folder.join("assets")).unwrap();
    let (log, mut command) = (
        folder.join("log"),
        Command::new(env::current_exe().unwrap()),
    );
    command
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .current_dir(folder)
        .env(RUN, seed.to_string())
        .env("BEVY_ASSET_ROOT", folder)
        .env("XDG_RUNTIME_DIR", folder);
    for name in [
        "BACKSTAGE",
        "BACKSTAGE_KEY",
        "BACKSTAGE_REMOTE",
        "CARGO_MANIFEST_DIR",
        "DISPLAY",
        "WAYLAND_DISPLAY",
    ] {
        command.env_remove(name);
    }
    command.envs(display.map(|it| ("DISPLAY", it)));
    let status = watch(command, &fs::File::create(&log).unwrap());
    let log = String::from_utf8_lossy(&fs::read(log).unwrap()).into_owned();
    let summary = log.lines().rfind(|it| it.starts_with(checks::SUMMARY));
    let summary = summary.filter(|_| status.is_some_and(|it| it.success()));
    if let Some(summary) = summary {
        println!("seed {seed}, {test}: {summary}");
        return true;
    }
    let kept = format!("{}/soak-{seed}.log", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&kept, &log).unwrap();
    let last: Vec<_> = log.lines().rev().take(30).collect();
    let last = last
        .into_iter()
        .rfold(String::new(), |all, it| all + it + "\n");
    let ending = status.map_or("hung".to_owned(), |it| format!("failed with {it}"));
    println!("seed {seed}, {test}: {ending}; all steps are in {kept}\n{last}");
    false
}

/// Does all runs, as many at once as there are cores.
fn soak(runs: u64, passes: impl Fn(u64, &std::path::Path) -> bool + Sync) {
    let first = setting("BACKSTAGE_SOAK_SEED").unwrap_or(0);
    let seeds = Mutex::new(first..first + setting("BACKSTAGE_SOAK_RUNS").unwrap_or(runs));
    let (next, failed) = (|| seeds.lock().unwrap().next(), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    if !passes(seed, tempfile::tempdir().unwrap().path()) {
                        failed.lock().unwrap().push(seed);
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "these seeds failed");
}

#[test]
fn headless() {
    match own_run(400) {
        Some((game, monkey)) => hands::headless(game, monkey),
        None => soak(Game::ALL.len() as u64, |seed, folder| {
            passes("headless", seed, folder, None)
        }),
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn windowed() {
    match own_run(40) {
        Some((game, monkey)) => hands::windowed(game, monkey),
        None => soak(2, |seed, folder| {
            let (_server, display) = display::start(folder);
            passes("windowed", seed, folder, Some(&display))
        }),
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn every_component() {
    match setting(RUN) {
        Some(skipped) => sweep::run(skipped),
        None => soak(1, |seed, folder| {
            passes("every_component", seed, folder, None)
        }),
    }
}
