//! Shows notices in a corner, for as long as they take to read.

use backstage_core::notices::{Notice, Notices, Severity};
use bevy::prelude::*;
use egui::{Align2, Sense, vec2};

use crate::{theme, widgets};

const MOST_SHOWN: usize = 4;
/// The Notices panel has the rest of a longer notice.
const MOST_LINES: usize = 8;
const WIDTH: f32 = 380.0;

#[derive(Resource, Default)]
pub(crate) struct Toasts(Vec<Toast>);

struct Toast {
    notice: Notice,
    /// How often it has come while it showed.
    count: usize,
    /// The time of egui's clock at which it goes.
    until: f64,
}

pub(super) fn dismiss(world: &mut World) {
    world.resource_mut::<Notices>().drain().for_each(drop);
    world.resource_mut::<Toasts>().0.clear();
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let now = context.input(|input| input.time);
    let arrived: Vec<Notice> = world.resource_mut::<Notices>().drain().collect();
    let toasts = &mut world.resource_mut::<Toasts>().into_inner().0;
    for notice in arrived {
        let earlier = toasts.extract_if(.., |it| it.notice == notice).next();
        let count = earlier.map_or(1, |it| it.count + 1);
        let until = now
            + if notice.severity == Severity::Info {
                3.0
            } else {
                12.0
            };
        toasts.push(Toast {
            notice,
            count,
            until,
        });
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
                let response = card(ui, &toast.notice, toast.count);
                if response.clicked() {
                    toast.until = now;
                } else if response.contains_pointer() {
                    toast.until = toast.until.max(now + 1.0);
                }
            }
        });
}

fn card(ui: &mut egui::Ui, notice: &Notice, count: usize) -> egui::Response {
    let (icon, color) = super::look(notice.severity);
    let frame = egui::Frame::popup(ui.style()).inner_margin(theme::PADDING);
    let card = frame.show(ui, |ui| {
        ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 48.0).max(64.0));
        ui.horizontal_top(|ui| {
            ui.label(egui::RichText::new(icon).color(color).size(16.0));
            if count > 1 {
                ui.weak(format!("{count} times"));
            }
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
                    more => drop(ui.weak(format!("and {more} more, in the Notices panel"))),
                }
            });
        });
    });
    card.response.interact(Sense::click())
}
