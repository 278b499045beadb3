use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use crate::table::count;

/// Microseconds against entities.
pub struct Curve {
    pub name: &'static str,
    pub points: Vec<(f64, f64)>,
}

const COLOURS: [RGBColor; 3] =
    [RGBColor(0, 114, 178), RGBColor(230, 159, 0), RGBColor(204, 121, 167)];

pub fn draw(file: &Path, curves: &[Curve]) -> Result<(), Box<dyn Error>> {
    let area = SVGBackend::new(file, (720, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("One rollback frame with 100 moving entities", ("sans-serif", 20))
        .margin(14)
        .margin_right(40)
        .x_label_area_size(44)
        .y_label_area_size(84)
        .build_cartesian_2d((1e4..1e6).log_scale(), (1.0..1e6).log_scale())?;
    let label = |value: &f64| count(value.round() as usize);
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 14))
        .x_desc("entities in the world")
        .y_desc("microseconds per frame")
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .draw()?;
    for (curve, colour) in curves.iter().zip(COLOURS).filter(|(curve, _)| !curve.points.is_empty())
    {
        let line = LineSeries::new(curve.points.iter().copied(), colour.filled().stroke_width(2));
        chart
            .draw_series(line.point_size(3))?
            .label(curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .label_font(("sans-serif", 14))
        .background_style(WHITE)
        .border_style(BLACK.mix(0.3))
        .draw()?;
    Ok(area.present()?)
}
