//! Real processes: the test program runs itself again, as a headless game.

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use super::*;

/// Gives the copy of the test program that is to be the game its folder.
const VARIABLE: &str = "BACKSTAGE_TEST_JOURNAL_GAME";
/// What sets the game's reports apart from the other output.
const PREFIX: &str = "report: ";

/// A process that does not outlive the test.
struct Game(Child);

impl Drop for Game {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs `test` in a new process, and returns that with its reports.
fn start(test: &str, folder: &TempDir) -> (Game, impl Iterator<Item = String> + use<>) {
    let mut game = Game(
        Command::new(env::current_exe().unwrap())
            .args([
                &format!("journal::process::{test}"),
                "--exact",
                "--nocapture",
            ])
            .env(VARIABLE, folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let lines = BufReader::new(game.0.stdout.take().unwrap()).lines();
    let report = |line: String| Some(line.split_once(PREFIX)?.1.to_owned());
    (game, lines.map_while(Result::ok).filter_map(report))
}

#[test]
fn a_kill_in_mid_edit_loses_no_step_that_was_committed() {
    if let Some(folder) = env::var_os(VARIABLE) {
        let mut editor = editing(folder, 1.0);
        // It ends with the test at the latest, when printing fails.
        for step in 2..u16::MAX {
            set_z(&mut editor, "Door", step.into());
            println!("{PREFIX}{step}");
        }
        return;
    }
    let folder = game_folder();
    let mut editor = launch(&folder);
    let test = "a_kill_in_mid_edit_loses_no_step_that_was_committed";
    let (game, mut reports) = start(test, &folder);
    let seen = reports.nth(50).expect("the game makes edits");
    assert!(offers(&mut editor).is_empty(), "its journal is locked");
    drop(game);
    let last: f32 = reports.last().unwrap_or(seen).parse().unwrap();

    assert_eq!(recover(&mut editor)["scenes"], json!([LEVEL_FILE]));
    // The kill may have come between a commit and its report.
    let recovered = z(&editor, "Door");
    assert!(
        [last, last + 1.0].contains(&recovered),
        "{recovered} after {last}"
    );
    assert_eq!(editor.text(), with_door_at(recovered));
}

#[test]
fn a_restart_carries_the_work_over_and_does_not_offer_it_too() {
    if let Some(folder) = env::var_os(VARIABLE) {
        if env::var_os("BACKSTAGE_SESSION").is_none() {
            let mut editor = editing(&folder, 7.0);
            set_z(&mut editor, "Camera", 3.0);
            editor.act("editor.restart", Value::Null);
            unreachable!("the process has been replaced");
        }
        let mut editor = launch(&folder);
        editor.wait_for("the editor", |it| {
            *it.resource::<State<EditorState>>() == EditorState::Open
        });
        let (door, count) = (z(&editor, "Door"), offers(&mut editor).len());
        return println!("{PREFIX}door at {door}, {count} offered");
    }
    let folder = game_folder();
    let test = "a_restart_carries_the_work_over_and_does_not_offer_it_too";
    let (game, reports) = start(test, &folder);
    assert_eq!(reports.collect::<Vec<_>>(), ["door at 7, 0 offered"]);
    drop(game);

    let mut editor = launch(&folder);
    assert_eq!(offers(&mut editor).len(), 1);
    recover(&mut editor);
    assert_eq!((z(&editor, "Door"), z(&editor, "Camera")), (7.0, 3.0));
}
