//! Shows notices in a corner, for as long as they take to read.

use backstage_core::notices::{Notice, Notices, Severity};
use bevy::prelude::*;
use egui::{Align2, Sense, vec2};

use crate::{icons, theme, widgets};

const MOST_SHOWN: usize = 4;
/// The log has the rest of a longer notice.
const MOST_LINES: usize = 8;
const WIDTH: f32 = 380.0;

#[derive(Resource, Default)]
pub(crate) struct Toasts(Vec<Toast>);

struct Toast {
    notice: Notice,
    /// The time of egui's clock at which it goes.
    until: f64,
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let now = context.input(|input| input.time);
    let arrived: Vec<Notice> = world.resource_mut::<Notices>().drain().collect();
    let toasts = &mut world.resource_mut::<Toasts>().into_inner().0;
    for notice in arrived {
        toasts.retain(|it| it.notice != notice);
        let until = now
            + if notice.severity == Severity::Info {
                3.0
            } else {
                12.0
            };
        toasts.push(Toast { notice, until });
    }
    toasts.drain(..toasts.len().saturating_sub(MOST_SHOWN));
    toasts.retain(|it| it.until > now);
    if toasts.is_empty() {
        return;
    }
    context.request_repaint();
    egui::Area::new("toasts".into())
        .anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -36.0))
        .order(egui::Order::Foreground)
        .show(context, |ui| {
            for toast in toasts {
                let response = card(ui, &toast.notice);
                if response.clicked() {
                    toast.until = now;
                } else if response.contains_pointer() {
                    toast.until = toast.until.max(now + 1.0);
                }
            }
        });
}

fn card(ui: &mut egui::Ui, notice: &Notice) -> egui::Response {
    let (icon, color) = match notice.severity {
        Severity::Info => (icons::CHECK_CIRCLE, theme::colors().accent),
        Severity::Warning => (icons::WARNING, theme::colors().warning),
        Severity::Error => (icons::X_CIRCLE, theme::colors().error),
    };
    let frame = egui::Frame::popup(ui.style()).inner_margin(theme::PADDING);
    let card = frame.show(ui, |ui| {
        ui.set_width(WIDTH);
        ui.horizontal_top(|ui| {
            ui.label(egui::RichText::new(icon).color(color).size(16.0));
            ui.vertical(|ui| {
                let mut lines = notice.text.lines().map(|line| widgets::shorten(line, 400));
                ui.colored_label(
                    theme::colors().text_strong,
                    lines.next().unwrap_or_default(),
                );
                for line in lines.by_ref().take(MOST_LINES) {
                    ui.weak(line);
                }
                match lines.count() {
                    0 => {}
                    more => drop(ui.weak(format!("and {more} more, in the log"))),
                }
            });
        });
    });
    card.response.interact(Sense::click())
}
