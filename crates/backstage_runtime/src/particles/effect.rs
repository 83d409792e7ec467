//! The effect of bevy_hanabi that draws a system. All else is in its properties, so no edit compiles a shader.

use bevy::prelude::*;
use bevy_hanabi::{
    Attribute, BoxedModifier, EffectAsset, ExprError, Modifier, ModifierContext, Module,
    MotionIntegration, RenderContext, RenderModifier, ShaderWriter, SimulationCondition,
    SpawnerSettings,
};
use serde::{Deserialize, Serialize};

use super::{
    ParticleBlending, ParticleSystem,
    plan::{MOST_BURSTS, SAMPLES},
};

/// The time, the seed, and whether each particle is to take the emitter's present place as that of its birth.
pub(super) const CLOCK: &str = "clock";
/// Each has two spans of birth times whose particles are not drawn.
pub(super) const SILENCES: [&str; 4] = ["silences0", "silences1", "silences2", "silences3"];

/// Faces the camera, and lies along its streak or else at its own angle.
const VERTEX: &str = "
    let camera = get_camera_rotation_effect_space();
    let streak = velocity - camera[2] * dot(velocity, camera[2]);
    axis_z = camera[2];
    axis_x = camera[0] * cos(f32_0) + camera[1] * sin(f32_0);
    if dot(streak, streak) > 1e-10 && size.x > 0.0 {
        axis_x = normalize(streak);
        size.x += length(streak);
        position -= 0.5 * velocity;
    }
    axis_y = cross(axis_z, axis_x);
";
const DOT: &str = "color.a *= 1.0 - smoothstep(0.15, 0.5, distance(uv, vec2(0.5)));";
const PREMULTIPLIED_DOT: &str = "color *= 1.0 - smoothstep(0.15, 0.5, distance(uv, vec2(0.5)));";
const TEXTURE: &str = "color *= textureSample(material_texture_0, material_sampler_0, uv);";

/// What sets one effect apart from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Build {
    capacity: u32,
    blending: ParticleBlending,
    has_texture: bool,
}

impl Build {
    pub fn of(system: &ParticleSystem, has_texture: bool) -> Self {
        Self {
            capacity: system
                .room_needed()
                .clamp(64, ParticleSystem::MOST_PARTICLES)
                .next_power_of_two(),
            blending: system.blending,
            has_texture,
        }
    }

    /// To bevy_hanabi, each slot is a particle that is born at once and never ends.
    pub fn effect(self) -> EffectAsset {
        let (mut module, fixed) = (Module::default(), ParticleSystem::default().properties());
        for name in fixed
            .iter()
            .map(|it| &it.0[..])
            .chain([CLOCK])
            .chain(SILENCES)
        {
            module.add_property(name, Vec4::ZERO.into());
        }
        if self.has_texture {
            module.add_texture_slot("color");
        }
        let code = BackstageParticles {
            has_texture: self.has_texture,
            is_premultiplied: self.blending == ParticleBlending::Premultiplied,
        };
        EffectAsset::new(
            self.capacity,
            SpawnerSettings::once((self.capacity as f32).into()),
            module,
        )
        .with_name("particle system")
        .with_simulation_condition(SimulationCondition::Always)
        .with_motion_integration(MotionIntegration::None)
        .with_alpha_mode(match self.blending {
            ParticleBlending::Alpha => bevy_hanabi::AlphaMode::Blend,
            ParticleBlending::Add => bevy_hanabi::AlphaMode::Add,
            ParticleBlending::Premultiplied => bevy_hanabi::AlphaMode::Premultiply,
        })
        .update(code)
        .render(code)
    }
}

#[derive(Reflect, Clone, Copy, Serialize, Deserialize)]
#[reflect(no_auto_register)]
struct BackstageParticles {
    has_texture: bool,
    is_premultiplied: bool,
}

#[typetag::serde]
impl Modifier for BackstageParticles {
    fn context(&self) -> ModifierContext {
        ModifierContext::Update | ModifierContext::Render
    }

    fn as_render(&self) -> Option<&dyn RenderModifier> {
        Some(self)
    }

    fn attributes(&self) -> &[Attribute] {
        &[
            Attribute::POSITION,
            Attribute::VELOCITY,
            Attribute::SIZE,
            Attribute::HDR_COLOR,
            Attribute::F32_0,
            Attribute::U32_0,
            Attribute::F32X3_0,
            Attribute::F32X3_1,
            Attribute::F32X3_2,
            Attribute::F32X3_3,
        ]
    }

    fn boxed_clone(&self) -> BoxedModifier {
        Box::new(*self)
    }

    fn apply(&self, _: &mut Module, writer: &mut ShaderWriter) -> Result<(), ExprError> {
        // Properties cannot be arrays.
        let list = |code: String, (name, count): (&str, usize)| {
            let items = Vec::from_iter((0..count).map(|it| format!("properties.{name}{it}")));
            code.replace(&format!("{{{{{name}}}}}"), &items.join(", "))
        };
        let lists = [
            ("burst", MOST_BURSTS),
            ("silences", SILENCES.len()),
            ("color", SAMPLES),
            ("factors", SAMPLES),
        ];
        writer.extra_code += &lists
            .into_iter()
            .fold(include_str!("particles.wgsl").to_owned(), list);
        writer.main_code += "work_out(&particle, particle_index);";
        Ok(())
    }
}

#[typetag::serde]
impl RenderModifier for BackstageParticles {
    fn apply_render(&self, _: &mut Module, context: &mut RenderContext) -> Result<(), ExprError> {
        context.set_needs_uv();
        context.vertex_code += VERTEX;
        context.fragment_code += match (self.has_texture, self.is_premultiplied) {
            (true, _) => TEXTURE,
            (false, true) => PREMULTIPLIED_DOT,
            (false, false) => DOT,
        };
        Ok(())
    }

    fn boxed_render_clone(&self) -> Box<dyn RenderModifier> {
        Box::new(*self)
    }

    fn as_modifier(&self) -> &dyn Modifier {
        self
    }
}
