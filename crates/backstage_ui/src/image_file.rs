//! Reading image files as the game would, without trusting what they say of their size.

use std::{fs, io::Cursor, path::Path};

use bevy::{
    image::{CompressedImageFormats, ImageFormat, ImageType},
    prelude::*,
};
use image::{ColorType, ImageDecoder, ImageReader, RgbaImage};

/// The longest side of a texture that GPUs commonly take. Bevy panics on one that its own does not.
const MOST_PIXELS_ACROSS: u32 = 16_384;
const MOST_FILE_BYTES: u64 = 512 << 20;
/// What decoding one image for the editor may take: enough for 8192 by 8192 pixels.
const MOST_DECODED_BYTES: u64 = 256 << 20;

/// The bytes of an image, in a format that this build of the game reads.
pub struct ImageFile {
    format: ImageFormat,
    bytes: Vec<u8>,
}

impl ImageFile {
    /// Reads a file, or says why the game could not use it.
    pub fn read(file: &Path) -> Result<Self, String> {
        let extension = file
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let format = ImageFormat::from_extension(&extension).ok_or_else(|| {
            format!(
                "this build of the game cannot read it; switch on Bevy's feature for `{extension}`"
            )
        })?;
        match fs::metadata(file).map_err(|it| it.to_string())?.len() {
            0 => Err("the file is empty".into()),
            size if size > MOST_FILE_BYTES => Err(format!(
                "the file has more than {} MiB",
                MOST_FILE_BYTES >> 20
            )),
            _ => Ok(Self {
                format,
                bytes: fs::read(file).map_err(|it| it.to_string())?,
            }),
        }
    }

    /// None for the formats of GPUs, which Bevy reads itself.
    fn reader(&self) -> Option<ImageReader<Cursor<&[u8]>>> {
        let is_for_gpus = self
            .format
            .to_file_extensions()
            .iter()
            .any(|it| matches!(*it, "dds" | "ktx2" | "basis"));
        let format = self
            .format
            .as_image_crate_format()
            .filter(|_| !is_for_gpus)?;
        Some(ImageReader::with_format(
            Cursor::new(&self.bytes[..]),
            format,
        ))
    }

    fn as_texture(&self) -> Result<Image, String> {
        let (format, supported) = (
            ImageType::Format(self.format),
            CompressedImageFormats::all(),
        );
        Image::from_buffer(&self.bytes, format, supported, true, default(), default())
            .map_err(|it| it.to_string())
    }

    /// Its size in pixels, if a GPU can take that.
    pub fn size(&self) -> Result<UVec2, String> {
        let size = match self.reader() {
            Some(reader) => reader
                .into_dimensions()
                .map_err(|it| it.to_string())?
                .into(),
            None => self.as_texture()?.size(),
        };
        match size.max_element() > MOST_PIXELS_ACROSS {
            true => Err(format!(
                "it has {} by {} pixels, and a GPU takes at most {MOST_PIXELS_ACROSS}",
                size.x, size.y
            )),
            false => Ok(size),
        }
    }

    /// Says why not, unless a sprite or a material can show it.
    pub fn check_plain(&self) -> Result<(), String> {
        let why = match self.reader() {
            Some(reader) => {
                let color = reader
                    .into_decoder()
                    .map_err(|it| it.to_string())?
                    .color_type();
                matches!(color, ColorType::L16 | ColorType::La16)
                    .then_some("Bevy reads 16-bit grey as numbers, not as colours")
            }
            None => {
                let texture = self.as_texture()?.texture_descriptor;
                (texture.size.depth_or_array_layers > 1)
                    .then_some("it is a cube map, an array or a volume, not one picture")
            }
        };
        why.map_or(Ok(()), |it| Err(it.into()))
    }

    /// Its format in words, and how many bytes it takes on a GPU.
    pub fn format(&self) -> Result<(String, u64), String> {
        let name = format!("{:?}", self.format).to_uppercase();
        let Some(reader) = self.reader() else {
            let image = self.as_texture()?;
            let (format, levels) = (
                image.texture_descriptor.format,
                image.texture_descriptor.mip_level_count,
            );
            let levels = crate::widgets::count(levels as usize, "mip level", "mip levels");
            return Ok((
                format!("{name}, {format:?}, {levels}"),
                image.data.map_or(0, |it| it.len() as u64),
            ));
        };
        let decoder = reader.into_decoder().map_err(|it| it.to_string())?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let channels = ["grey", "grey and alpha", "RGB", "RGBA"]
            [usize::from(color.channel_count().clamp(1, 4)) - 1];
        let depth = u64::from(color.bytes_per_pixel() / color.channel_count().max(1));
        // Bevy widens all to four channels, but for deep grey.
        let stored = if depth > 1 && !color.has_color() {
            color.channel_count().into()
        } else {
            4
        };
        let bytes = u64::from(width) * u64::from(height) * depth * stored;
        Ok((format!("{name}, {}-bit {channels}", depth * 8), bytes))
    }

    /// Its pixels, shrunk if need be to fit into a square.
    pub fn decode(&self, most_across: u32) -> Result<RgbaImage, String> {
        let is_small = self.size()?.max_element() <= most_across;
        let image = match self.reader() {
            Some(mut reader) => {
                let mut limits = image::Limits::default();
                limits.max_alloc = Some(MOST_DECODED_BYTES);
                reader.limits(limits);
                reader.decode().map_err(|it| it.to_string())?
            }
            None => {
                let all = self.as_texture()?.try_into_dynamic();
                let all = all.map_err(|_| "only a GPU can unpack its format")?;
                // The other faces and mip levels follow the picture in its buffer.
                all.crop_imm(0, 0, all.width(), all.height())
            }
        };
        Ok(if is_small {
            image
        } else {
            image.thumbnail(most_across, most_across)
        }
        .into_rgba8())
    }
}
