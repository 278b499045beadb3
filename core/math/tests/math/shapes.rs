use retick_math::{Aabb, Capsule, Fixed, Ray, Rng, Sphere, Vec3};

use crate::extremes;

const HAIR: Fixed = Fixed::ratio(1, 100_000);

fn at(x: i32, y: i32, z: i32) -> Vec3 {
    Vec3::from_ints(x, y, z)
}

/// `overlaps` is given a radius, which must first be enough at `gap`.
#[track_caller]
fn assert_gap(gap: i32, overlaps: impl Fn(Fixed) -> bool) {
    assert!(overlaps(Fixed::from(gap) + HAIR) && !overlaps(Fixed::from(gap) - HAIR));
}

#[test]
fn a_sphere_meets_each_shape_at_its_nearest_point() {
    let post = Capsule::new(at(0, 0, 0), at(0, 10, 0), Fixed::ONE);
    let cube = Aabb::from_center(Vec3::ZERO, at(1, 1, 1));
    assert!(Sphere::new(at(3, 4, 0), 4.into()).overlaps_sphere(Sphere::new(Vec3::ZERO, 1.into())));
    assert_gap(4, |r| {
        Sphere::new(at(3, 4, 0), r).overlaps_sphere(Sphere::new(Vec3::ZERO, 1.into()))
    });
    assert_gap(4, |r| post.overlaps_sphere(Sphere::new(at(3, 7, 4), r)));
    assert_gap(4, |r| post.overlaps_sphere(Sphere::new(at(3, 14, 0), r)));
    assert_gap(5, |r| cube.overlaps_sphere(Sphere::new(at(4, 0, -5), r)));
}

#[test]
fn capsules_meet_when_skew_parallel_in_line_or_empty() {
    let post = Capsule::new(at(0, 0, 0), at(0, 10, 0), Fixed::ONE);
    let axes = [
        (at(-9, 1, 3), at(7, 8, 3)),
        (at(3, -20, 0), at(3, 20, 0)),
        (at(0, 13, 0), at(0, 20, 0)),
        (at(9, 5, 0), at(3, 5, 0)),
        (at(0, 5, 3), at(0, 5, 3)),
    ];
    for (start, end) in axes {
        assert_gap(2, |radius| post.overlaps_capsule(Capsule::new(start, end, radius)));
        assert_gap(2, |radius| Capsule::new(start, end, radius).overlaps_capsule(post));
    }
}

#[test]
fn boxes_meet_capsules_and_boxes() {
    let cube = Aabb::new(at(0, 2, 0), at(-2, 0, -2));
    assert_gap(5, |radius| {
        cube.overlaps_capsule(Capsule::new(at(-1, 1, 7), at(11, 1, -2), radius))
    });
    assert!(cube.overlaps_capsule(Capsule::new(at(-9, 1, -1), at(9, 1, -1), Fixed::ZERO)));
    assert_gap(3, |half| cube.overlaps_aabb(Aabb::from_center(at(1, 5, 0), Vec3::splat(half))));
}

#[test]
fn a_cast_ends_where_walking_along_the_ray_first_enters() {
    const STEP: Fixed = Fixed::ratio(1, 16);
    let mut rng = Rng::new(6);
    let mut point = || Vec3::from([(); 3].map(|()| rng.fixed_range((-4).into()..4.into())));
    let mut hits = [0; 3];
    for _ in 0..500 {
        let ray = Ray::new(point(), point());
        let sphere = Sphere::new(point(), 2.into());
        let capsule = Capsule::new(point(), point(), Fixed::ONE);
        let aabb = Aabb::new(point(), point());
        let cases: [(_, &dyn Fn(Sphere) -> bool); 3] = [
            (ray.cast_sphere(sphere), &|probe| probe.overlaps_sphere(sphere)),
            (ray.cast_capsule(capsule), &|probe| probe.overlaps_capsule(capsule)),
            (ray.cast_aabb(aabb), &|probe| probe.overlaps_aabb(aabb)),
        ];
        for ((cast, overlaps), hits) in cases.into_iter().zip(&mut hits) {
            let touches = |distance, radius| overlaps(Sphere::new(ray.at(distance), radius));
            let walk = (0..300).map(|steps| STEP * steps);
            let mut before = walk.take_while(|&distance| distance < cast.unwrap_or(Fixed::MAX));
            assert!(!before.any(|distance| touches(distance, Fixed::ZERO)), "{ray:?} went in");
            assert!(cast.is_none_or(|distance| touches(distance, HAIR)), "{ray:?} hit nothing");
            *hits += u32::from(cast.is_some());
        }
    }
    assert!(hits.iter().all(|hits| (30..470).contains(hits)), "{hits:?}");
}

#[test]
fn rays_along_an_axis_or_with_no_direction_are_cast() {
    let post = Capsule::new(at(0, 0, 0), at(0, 10, 0), Fixed::ONE);
    let cube = Aabb::from_center(Vec3::ZERO, at(1, 1, 1));
    let down = Ray::new(at(0, 20, 0), -Vec3::Y);
    assert_eq!([down.cast_capsule(post), down.cast_aabb(cube)], [Some(9.into()), Some(19.into())]);
    for miss in [Ray::new(at(2, 20, 0), -Vec3::Y), Ray::new(at(0, 20, 0), Vec3::ZERO)] {
        assert_eq!([miss.cast_capsule(post), miss.cast_aabb(cube)], [None; 2]);
    }
}

#[test]
fn shapes_of_extreme_size_contain_their_own_points() {
    for a in extremes().into_iter().map(Vec3::splat) {
        for b in extremes() {
            let capsule = Capsule::new(a, Vec3::X * b, b.abs());
            let ray = Ray::new(a, Vec3::splat(b));
            assert_eq!(ray.cast_capsule(capsule), Some(Fixed::ZERO));
            assert_eq!(ray.cast_aabb(Aabb::new(a, capsule.end)), Some(Fixed::ZERO));
            let from_afar = Ray::new(Vec3::Y * b, a).cast_capsule(capsule);
            assert!(from_afar.is_none_or(|distance| distance >= Fixed::ZERO));
        }
    }
}
