use super::*;

/// Negative if the faces point inwards.
fn volume(build: impl FnOnce(&mut Sculpt) -> &mut Sculpt) -> f32 {
    let mut sculpt = Sculpt::default();
    build(&mut sculpt);
    let corners = |triangle: &[u32; 3]| triangle.map(|it| sculpt.vertices[it as usize].position);
    sculpt.triangles.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn solids_are_closed_and_face_outwards() {
    let at = vec3(3.0, -2.0, 1.0);
    for (drawn, exact) in [
        (volume(|it| it.ball(at, 1.0, INK)), 4.0 / 3.0 * PI),
        (volume(|it| it.rod([at, at + Vec3::X * 3.0], [1.0, 0.0], INK)), PI),
        (volume(|it| it.block(at, vec3(1.0, 2.0, 3.0), INK)), 6.0),
    ] {
        assert!((0.9..1.001).contains(&(drawn / exact)), "{drawn} for {exact}");
    }
}

#[test]
fn an_outline_is_a_larger_copy_inside_out() {
    let both = volume(|it| it.inked(|it| _ = it.ball(Vec3::ZERO, 1.0, INK)));
    assert!((-0.5..-0.1).contains(&both), "{both}");
}
