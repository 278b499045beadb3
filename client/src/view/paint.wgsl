// A cartoon's shading: colours come from the mesh, and the light from one fixed direction.

#import bevy_pbr::mesh_functions
#import bevy_pbr::mesh_view_bindings::{globals, view}

struct Paint {
    sun: vec4<f32>,
    shade: vec4<f32>,
    crest: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> paint: Paint;

const TO_SUN = vec3(-0.42, 0.78, 0.46);

struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(5) color: vec4<f32>,
}

struct Pixel {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) @interpolate(flat) tint: vec4<f32>,
}

@vertex
fn vertex(in: Vertex) -> Pixel {
    let world = mesh_functions::get_world_from_local(in.instance) * vec4(in.position, 1.0);
    let normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance);
    let tint = unpack4x8unorm(mesh_functions::get_tag(in.instance));
    let light = vec4(pow(tint.rgb, vec3(2.2)), tint.a);
    return Pixel(view.clip_from_world * world, world.xyz, normal, in.color, light);
}

@fragment
fn toy(in: Pixel) -> @location(0) vec4<f32> {
    let normal = normalize(in.normal);
    let to_eye = normalize(view.world_position - in.world);
    let sunny = dot(normal, TO_SUN);
    let light = 0.55 * smoothstep(-0.02, 0.1, sunny) + 0.45 * saturate(0.55 + 0.6 * sunny);
    let facing = dot(normal, to_eye);
    // An outline faces away, and takes neither shine nor wash.
    let is_skin = step(-0.05, facing);
    let rim = 0.1 * (1.0 - smoothstep(0.25, 0.45, facing)) * saturate(normal.y + 0.5);
    let gloss = 0.13 * smoothstep(0.972, 0.984, dot(normal, normalize(to_eye + TO_SUN)));
    let lit = in.color.rgb * mix(paint.shade.rgb, paint.sun.rgb, light) + (rim + gloss) * is_skin;
    // Mixed as the eye sees it, or the faintest wash would turn black to grey.
    let washed = mix(sqrt(lit), sqrt(in.tint.rgb), (1.0 - in.tint.a) * is_skin);
    return vec4(washed * washed, 1.0);
}

@fragment
fn matte(in: Pixel) -> @location(0) vec4<f32> {
    let light = saturate(0.15 + 1.1 * dot(in.normal, TO_SUN));
    return vec4(in.color.rgb * in.tint.rgb * mix(paint.shade.rgb, paint.sun.rgb, light), 1.0);
}

@fragment
fn unlit(in: Pixel) -> @location(0) vec4<f32> {
    return in.color * in.tint;
}

@fragment
fn bubble(in: Pixel) -> @location(0) vec4<f32> {
    let edge = 1.0 - abs(dot(normalize(in.normal), normalize(view.world_position - in.world)));
    return in.color * in.tint * vec4(1.0, 1.0, 1.0, saturate(0.07 + 2.6 * edge * edge * edge));
}

// The mesh's alpha says how strongly the ripples show.
@fragment
fn liquid(in: Pixel) -> @location(0) vec4<f32> {
    let at = in.world.xz;
    let time = globals.time * 0.5;
    let swell = sin(at.x * 0.7 + time + 1.5 * sin(at.y * 0.83 + time * 0.7))
        + sin(at.y * 1.1 + 1.3 * sin(at.x * 0.47 - time * 0.6));
    let ripple = 0.75 * (1.0 - smoothstep(0.08, 0.16, abs(swell - 0.75))) + 0.25 * smoothstep(0.1, 0.2, swell);
    return vec4(mix(in.color.rgb, paint.crest.rgb, ripple * in.color.a), 1.0);
}
