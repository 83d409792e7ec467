//! The setting that holds an image's filter, wrap and anisotropy.

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};

/// A change to one of those, which leaves each file its own others.
#[derive(Clone, Copy)]
pub(super) enum SamplerChange {
    /// None is the game's sampler.
    Filter(Option<ImageFilterMode>),
    Wrap(ImageAddressMode),
    Anisotropy(u16),
}

impl SamplerChange {
    /// The text that follows `old` in the setting `name`. A file without a sampler starts from `shown`.
    pub fn apply(self, name: &str, old: &str, shown: &str) -> String {
        let mut new = sampler_in(old)
            .or_else(|| sampler_in(shown))
            .unwrap_or_default();
        match self {
            Self::Filter(Some(it)) => {
                (new.mag_filter, new.min_filter, new.mipmap_filter) = (it, it, it);
                if it == ImageFilterMode::Nearest {
                    new.anisotropy_clamp = 1;
                }
            }
            Self::Wrap(it) => {
                (new.address_mode_u, new.address_mode_v, new.address_mode_w) = (it, it, it)
            }
            Self::Anisotropy(steps) if new.mag_filter == ImageFilterMode::Linear => {
                (new.anisotropy_clamp, new.min_filter, new.mipmap_filter) =
                    (steps, new.mag_filter, new.mag_filter);
            }
            Self::Filter(None) | Self::Anisotropy(_) => {}
        }
        let new = Some(new).filter(|_| !matches!(self, Self::Filter(None)));
        let text = match name {
            "sampler" => {
                ron::to_string(&new.map_or(ImageSampler::Default, ImageSampler::Descriptor))
            }
            _ => ron::to_string(&new),
        };
        text.unwrap_or_default()
    }
}

/// The sampler of an image's setting or of a glTF's, unless that is the default or no sampler.
pub(super) fn sampler_in(value: &str) -> Option<ImageSamplerDescriptor> {
    match ron::from_str(value) {
        Ok(ImageSampler::Descriptor(it)) => Some(it),
        _ => ron::from_str(value).ok()?,
    }
}

/// Bevy panics on any other.
pub(super) fn is_valid(sampler: &ImageSamplerDescriptor) -> bool {
    let filters = [
        sampler.mag_filter,
        sampler.min_filter,
        sampler.mipmap_filter,
    ];
    sampler.anisotropy_clamp == 1
        || ((2..=16).contains(&sampler.anisotropy_clamp) && filters == [ImageFilterMode::Linear; 3])
}
