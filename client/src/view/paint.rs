//! The one material. It needs no lights or textures, which keeps it cheap without a graphics card.

use bevy::asset::uuid_handle;
use bevy::mesh::{MeshTag, MeshVertexBufferLayoutRef};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, CompareFunction, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::{Shader, ShaderRef};

const SHADER: Handle<Shader> = uuid_handle!("b3a9e7c4-51d2-4f68-8a07-2c9d41e6f35b");

/// How a surface takes light. A tint multiplies the mesh's colours, except on a toy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Finish {
    /// Lit, with a sheen. The more see-through its tint, the more that washes over it.
    Toy,
    Matte,
    /// Unlit.
    Flat,
    /// Unlit, and as see-through as its colours.
    Glass,
    /// Glass that shows most at its edge.
    Bubble,
    /// Glass that shows through whatever is in front of it.
    Xray,
    /// Unlit, with moving ripples.
    Liquid,
}

impl Finish {
    const ALL: [Self; 7] =
        [Self::Toy, Self::Matte, Self::Flat, Self::Glass, Self::Bubble, Self::Xray, Self::Liquid];
}

/// A stage's light.
#[derive(Clone, Copy)]
pub(super) struct Lighting {
    pub(super) sun: Color,
    pub(super) shade: Color,
    /// The colour of a liquid's ripples.
    pub(super) crest: Color,
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
#[bind_group_data(Finish)]
pub(super) struct Paint {
    #[uniform(0)]
    sun: LinearRgba,
    #[uniform(0)]
    shade: LinearRgba,
    #[uniform(0)]
    crest: LinearRgba,
    finish: Finish,
}

impl From<&Paint> for Finish {
    fn from(paint: &Paint) -> Self {
        paint.finish
    }
}

/// A material for each finish.
#[derive(Resource)]
pub(super) struct Paints([Handle<Paint>; Finish::ALL.len()]);

pub(super) fn plugin(app: &mut App) {
    let shader = Shader::from_wgsl(include_str!("paint.wgsl"), "paint.wgsl");
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    shaders.insert(&SHADER, shader).expect("a UUID is never stale");
    app.add_plugins(MaterialPlugin::<Paint>::default());

    let mut assets = app.world_mut().resource_mut::<Assets<Paint>>();
    let [sun, shade, crest] = [LinearRgba::WHITE; 3];
    let paints = Finish::ALL.map(|finish| assets.add(Paint { sun, shade, crest, finish }));
    app.insert_resource(Paints(paints));
}

impl Paints {
    pub(super) fn get(&self, finish: Finish) -> MeshMaterial3d<Paint> {
        MeshMaterial3d(self.0[finish as usize].clone())
    }

    pub(super) fn relight(&self, lighting: Lighting, assets: &mut Assets<Paint>) {
        let [sun, shade, crest] = [lighting.sun, lighting.shade, lighting.crest].map(Into::into);
        for (handle, finish) in self.0.iter().zip(Finish::ALL) {
            let paint = Paint { sun, shade, crest, finish };
            assets.insert(handle, paint).expect("the handle keeps it alive");
        }
    }
}

/// A tint travels with its entity, so that copies of a mesh in any colours are one draw.
pub(super) fn tag(tint: Color) -> MeshTag {
    MeshTag(u32::from_le_bytes(tint.to_srgba().to_u8_array()))
}

impl Material for Paint {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        match self.finish {
            Finish::Glass | Finish::Bubble | Finish::Xray => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        }
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let entry_point = match key.bind_group_data {
            Finish::Toy => "toy",
            Finish::Matte => "matte",
            Finish::Flat | Finish::Glass | Finish::Xray => "unlit",
            Finish::Bubble => "bubble",
            Finish::Liquid => "liquid",
        };
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.entry_point = Some(entry_point.into());
        }
        if let (Finish::Xray, Some(depth)) = (key.bind_group_data, &mut descriptor.depth_stencil) {
            depth.depth_compare = Some(CompareFunction::Always);
        }
        Ok(())
    }
}
